"""The custom jobs of the story."""

from collections.abc import Sequence

from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.jobs import PENDING, QUEUED, RUNNING, Course, FewJobs, Job
from fleet.simulator.model.lustre import Lustre
from fleet.simulator.story.stage import Stage
from fleet.simulator.story.storage import Storage

_PURPOSES = ("sft", "eval", "tokenize", "ablation", "embed")
_OUTCOMES = ("FAILED", "CANCELLED", *["SUCCEEDED"] * 5)
_NEW_JOB_PERIOD = 5 * MINUTE
_NEW_JOBS_KEPT = 200


def training_jobs(stage: Stage, storage: Storage) -> FewJobs:
    """A job a day until the anchor, one in every state at it, then a steady stream."""
    mounts = (storage.checkpoints, storage.datasets, storage.features, storage.corpus)
    past = [_routine_job(stage, n, stage.ago(days=27 - n), 5 * HOUR, mounts) for n in range(27)]
    present = [
        Job(stage.training, 100 + number, purpose, stage.ago(hours=hours), course, lustre)
        for number, (purpose, hours, course, lustre) in enumerate(_one_in_every_state(storage))
    ]

    def planned_by(now: int) -> list[Job]:
        starts = range(stage.anchor + MINUTE, now + 1, _NEW_JOB_PERIOD)
        new = [
            _routine_job(stage, 200 + number, starts[number], 12 * MINUTE, mounts)
            for number in range(len(starts))[-_NEW_JOBS_KEPT:]
        ]
        return past + present + new

    return FewJobs(planned_by)


def research_jobs(stage: Stage, storage: Storage) -> FewJobs:
    course = (*RUNNING, ("SUCCEEDED", 2 * DAY))
    jobs = [
        Job(stage.research, 51, "sweep", stage.ago(days=4), course, storage.results),
        Job(stage.research, 52, "sweep", stage.ago(hours=9), course, storage.results),
        Job(stage.research, 53, "reindex", stage.ago(hours=3), course, storage.archive),
    ]
    return FewJobs(lambda now: jobs)


def _routine_job(
    stage: Stage, number: int, created: int, seconds: int, mounts: Sequence[Lustre]
) -> Job:
    site = stage.training
    course = (*RUNNING, (_OUTCOMES[site.number("job", number) % len(_OUTCOMES)], seconds))
    purpose, lustre = _PURPOSES[number % len(_PURPOSES)], mounts[number % len(mounts)]
    return Job(site, number, purpose, created, course, lustre)


def _one_in_every_state(storage: Storage) -> list[tuple[str, int, Course, Lustre | None]]:
    """The purpose, age in hours, course and mount of each."""
    succeeds = ("SUCCEEDED", 70 * HOUR)
    return [
        ("pretrain", 60, (*RUNNING, succeeds), storage.checkpoints),
        ("sft", 14, (*RUNNING, succeeds), storage.datasets),
        ("migrate", 2, (*PENDING, ("FAILED", DAY)), storage.deleted),
        ("ablation", 1, (*QUEUED, ("EXPIRED", DAY)), storage.datasets),
        ("eval", 1, (*RUNNING, ("CANCELLING", 58 * MINUTE), ("CANCELLED", 2 * HOUR)), None),
        ("embed", 8, (*RUNNING, ("PAUSED", 3 * HOUR), ("CANCELLED", 3 * DAY)), storage.features),
        ("tokenize", 6, (*RUNNING, ("UPDATING", 5 * HOUR), succeeds), storage.corpus),
        ("ablation", 40, (*QUEUED, ("EXPIRED", DAY)), None),
        ("eval", 30, (*RUNNING, ("PARTIALLY_SUCCEEDED", 2 * HOUR)), storage.checkpoints),
        ("sft", 5, (*RUNNING, ("FAILED", HOUR)), storage.datasets),
        ("sft", 12, (*RUNNING, ("CANCELLED", HOUR)), storage.datasets),
    ]
