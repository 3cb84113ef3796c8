"""A Cluster Director operation and the progress of its steps."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fleet.simulator.wire import Json, packed, timestamp

CANCELLED = 1
_ACCEPTING_SECONDS = 5


@dataclass(frozen=True)
class Step:
    kind: str
    seconds: int
    subject: Json = field(default_factory=dict, hash=False)


class Failure(NamedTuple):
    after_seconds: int
    code: int
    message: str


@dataclass(frozen=True)
class Operation:
    verb: str
    start: int
    steps: tuple[Step, ...]
    failure: Failure | None = None

    @property
    def end(self) -> int:
        if self.failure:
            return self.start + self.failure.after_seconds
        return self.start + sum(step.seconds for step in self.steps)

    def metadata(self, target: str, now: int) -> Json:
        has_progress = now >= self.start + _ACCEPTING_SECONDS
        done = now >= self.end
        return packed(
            "cloud.hypercomputecluster.v1beta.OperationMetadata",
            {
                "apiVersion": "v1beta",
                "verb": self.verb,
                "target": target,
                "createTime": timestamp(self.start),
                "endTime": done and timestamp(self.end),
                "requestedCancellation": done and self.failure and self.failure.code == CANCELLED,
                "progress": has_progress and {"steps": self._progress(min(now, self.end))},
            },
        )

    def _progress(self, now: int) -> list[Json]:
        progress, start = [], self.start
        for step in self.steps:
            end = start + step.seconds
            state = "WAITING" if now < start else "IN_PROGRESS" if now < end else "DONE"
            progress.append({step.kind: step.subject, "state": state})
            start = end
        return progress
