"""Puts the parts of the story together."""

from datetime import UTC, datetime

from fleet.simulator.model.clock import anchor_at
from fleet.simulator.model.estate import Deployment, Estate
from fleet.simulator.routes import Service
from fleet.simulator.story.clusters import other_clusters
from fleet.simulator.story.jobs import research_jobs, training_jobs
from fleet.simulator.story.sizes import DEFAULT_NODES
from fleet.simulator.story.stage import Stage
from fleet.simulator.story.storage import Storage
from fleet.simulator.story.train_a import train_a
from fleet.simulator.story.training import training_clusters


class StoryCloud(Estate):
    """A believable fleet of exactly `nodes` nodes at `now`, with four weeks behind it.

    `moments` are the past instants at which a backfill has to poll to see the story happen.
    """

    def __init__(
        self, nodes: int = DEFAULT_NODES, seed: int = 1, now: datetime | None = None
    ) -> None:
        if nodes < 1:
            raise ValueError("the story needs at least one node")
        stage = Stage(nodes, seed, anchor_at(now))
        storage = Storage(stage)
        clusters = [train_a(stage, storage.scratch.name), *other_clusters(stage)]
        training = training_clusters(stage, storage)
        jobs = {
            stage.training: training_jobs(stage, storage),
            stage.research: research_jobs(stage, storage),
        }
        deployments = [
            Deployment(
                site,
                [cluster for cluster in clusters if cluster.site == site],
                [cluster for cluster in training if cluster.site == site],
                [lustre for lustre in storage.instances if lustre.site == site],
                jobs.get(site),
            )
            for site in (stage.training, stage.training_east, stage.research, stage.serving)
        ]
        super().__init__(deployments, disabled=[(stage.serving.project, Service.LUSTRE)])
        self.moments = [datetime.fromtimestamp(moment, UTC) for moment in sorted(stage.moments)]
