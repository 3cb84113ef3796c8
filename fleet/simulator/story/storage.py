"""The Lustre instances of the story and their backup schedules."""

from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.lustre import Lustre, Schedule
from fleet.simulator.story.stage import Stage


class Storage:
    def __init__(self, stage: Stage) -> None:
        # The daily run follows the anchor, so that its latest run is always long enough ago to
        # have been verified, failed or missed.
        latest_run = stage.ago(hours=7) // HOUR * HOUR
        stage.witness(latest_run, 4)
        self.daily = Schedule("acme-training-backups", latest_run % DAY)
        self.midnight = Schedule("acme-corpus-backups", 0)
        self.twice_weekly = Schedule(
            "acme-research-backups", 4 * HOUR + 30 * MINUTE, ("MONDAY", "THURSDAY")
        )
        elsewhere = Schedule("acme-partner-share", 15 * HOUR, ("FRIDAY",))

        training, research, created = stage.training, stage.research, stage.ago(days=220)
        self.checkpoints = Lustre(
            training,
            "ckpt",
            "10.20.0.2",
            created,
            capacity_gib=144_000,
            exported_on=self.daily,
            maintenance=latest_run + 3 * DAY + 5 * HOUR,
        )
        self.datasets = Lustre(
            training,
            "datasets",
            "10.20.1.2",
            created,
            capacity_gib=288_000,
            exported_on=self.daily,
            exports_fail_from=latest_run,
        )
        self.features = Lustre(
            training,
            "features",
            "10.20.2.2",
            created,
            exported_on=self.daily,
            exports_stop_from=latest_run,
        )
        self.corpus = Lustre(training, "corpus", "10.20.3.2", created, exported_on=elsewhere)
        self.scratch = Lustre(training, "scratch", "10.20.4.2", created, capacity_gib=72_000)
        self.results = Lustre(
            research, "results", "10.30.0.2", created, exported_on=self.twice_weekly
        )
        self.archive = Lustre(
            research, "archive", "10.30.1.2", created, repair_reason="A storage server is down."
        )
        # No API lists this one, but a job still mounts it.
        self.deleted = Lustre(training, "legacy", "10.20.9.2", created)

    @property
    def instances(self) -> list[Lustre]:
        training = [self.checkpoints, self.datasets, self.features, self.corpus, self.scratch]
        return [*training, self.results, self.archive]
