"""A featureless fleet with an exact rate of change, for benchmarks."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from random import Random

from fleet.simulator.cloud import LazyListing, Listing
from fleet.simulator.job_filter import JobFilter
from fleet.simulator.model import conditions
from fleet.simulator.model.clock import DAY, HOUR, MINUTE, anchor_at
from fleet.simulator.model.clusters import Cluster
from fleet.simulator.model.conditions import Condition
from fleet.simulator.model.estate import Deployment, Estate
from fleet.simulator.model.jobs import FIRST_JOB_ID, RUNNING, Job
from fleet.simulator.model.lustre import Lustre, Schedule
from fleet.simulator.model.node_pools import NodePool
from fleet.simulator.model.node_sets import RESERVED, NodeSet
from fleet.simulator.model.nodes import encode_node
from fleet.simulator.model.site import Site
from fleet.simulator.model.training import TrainingCluster

_AGE = 365 * DAY
_LUSTRES_PER_SCHEDULE = 10
_RUNNING_JOBS = 50
_OUTCOMES = ("FAILED", "CANCELLED", *["SUCCEEDED"] * 8)
_OUT_EVERY = 50


class UniformCloud(Estate):
    """Each minute, the next `churn` of a shuffled queue of all the nodes change their status."""

    def __init__(
        self,
        nodes: int,
        clusters: int = 20,
        projects: int = 1,
        churn: float = 0.01,
        touch_all: bool = False,
        lustres: int = 0,
        jobs: int = 0,
        seed: int = 1,
        now: datetime | None = None,
    ) -> None:
        if min(nodes, clusters, projects) < 1 or not 0 <= churn <= 1:
            raise ValueError("nodes, clusters and projects must be positive, and churn 0 to 1")
        self._anchor = anchor_at(now)
        self._size = nodes
        self._changes_per_minute = round(nodes * churn)
        self._touch_all = touch_all
        self._rendered = lru_cache(maxsize=2 * clusters)(self._render)

        created = self._anchor - _AGE
        deployments = [
            Deployment(Site(f"bench-{number}", 900_000_000_000 + number, "us-central1-a", seed))
            for number in range(projects)
        ]
        queue = Random(seed).sample(range(nodes), nodes)
        self._places: dict[Cluster, list[int]] = {}
        for number in range(clusters):
            home, places = deployments[number % projects], queue[number::clusters]
            node_set = NodeSet("a3u", "a3-ultragpu-8g", RESERVED, len(places), ("train", "all"))
            cluster = Cluster(home.site, f"c{number}", "Benchmark", created, (node_set,))
            home.clusters.append(cluster)
            self._places[cluster] = places

        first = deployments[0]
        _add_scheduled_lustres(first, lustres, created)
        first.jobs = _ManyJobs(first, jobs, self._anchor)
        super().__init__(deployments)

    def nodes(self, cluster: Cluster, now: int) -> Listing:
        return self._rendered(cluster, (now - self._anchor) // MINUTE)

    def _render(self, cluster: Cluster, minute: int) -> list[bytes]:
        [node_set] = cluster.node_sets
        return [
            encode_node(cluster, node_set, index, *self._state(place, minute))
            for index, place in enumerate(self._places[cluster])
        ]

    def _state(self, place: int, minute: int) -> tuple[Condition, int]:
        """The condition of the node at this place in the queue, and its update time."""
        rate = self._changes_per_minute
        laps = (minute * rate - place - 1) // self._size
        changed = (laps * self._size + place) // rate + 1 if rate else 0
        updated = self._anchor + (minute if self._touch_all else changed) * MINUTE
        # Neighbouring phases never share a status, so every turn in the queue is a change.
        phase = laps + place
        if phase % _OUT_EVERY == 0:
            return conditions.EVERYDAY_FAULTS[phase % len(conditions.EVERYDAY_FAULTS)], updated
        return conditions.BUSY if phase % 2 else conditions.IDLE, updated


def _add_scheduled_lustres(deployment: Deployment, count: int, created: int) -> None:
    site = deployment.site
    for group, first in enumerate(range(0, count, _LUSTRES_PER_SCHEDULE)):
        schedule = Schedule(f"{site.project}-backups", group % 24 * HOUR)
        lustres = [
            Lustre(site, f"fs{n}", f"10.{n // 256}.{n % 256}.2", created, exported_on=schedule)
            for n in range(first, min(first + _LUSTRES_PER_SCHEDULE, count))
        ]
        names = tuple(lustre.name for lustre in lustres)
        pool = NodePool("a4", f"t{group}-a4", "a4-highgpu-8g", size=0, lustres=names)
        deployment.lustres += lustres
        deployment.training_clusters.append(
            TrainingCluster(site, f"t{group}", created, (pool,), schedule)
        )


@dataclass(frozen=True)
class _ManyJobs:
    """One job a minute up to the anchor. They never change, so filters come down to ranges."""

    deployment: Deployment
    count: int
    anchor: int

    def listing(self, now: int, job_filter: JobFilter) -> Listing:
        runs = []
        for state, numbers in self._by_state():
            oldest = bisect_left(numbers, job_filter(f"JOB_STATE_{state}"), key=self._created)
            runs.append(numbers[oldest:])
        return LazyListing([(numbers, self._encode) for numbers in runs])

    def get(self, job_id: str, now: int) -> bytes | None:
        number = int(job_id) - FIRST_JOB_ID if job_id.isdecimal() else -1
        return self._encode(number) if 0 <= number < self.count else None

    def _by_state(self) -> list[tuple[str, range]]:
        finished = range(self.count)[:-_RUNNING_JOBS]
        ended = [(state, finished[n :: len(_OUTCOMES)]) for n, state in enumerate(_OUTCOMES)]
        return [*ended, ("RUNNING", range(len(finished), self.count))]

    def _created(self, number: int) -> int:
        return self.anchor - (self.count - number + 5) * MINUTE

    def _encode(self, number: int) -> bytes:
        course = RUNNING
        if number < self.count - _RUNNING_JOBS:
            course += ((_OUTCOMES[number % len(_OUTCOMES)], 30 * MINUTE),)
        site, lustres = self.deployment.site, self.deployment.lustres
        lustre = lustres[number % len(lustres)] if lustres else None
        return Job(site, number, "train", self._created(number), course, lustre).encode(self.anchor)
