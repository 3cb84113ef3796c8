"""Operations, and what polling can tell about the timing of their steps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from msgspec import Struct


class OperationState(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    """Google stopped listing the operation before it was seen to end."""


class StepState(StrEnum):
    WAITING = "waiting"
    IN_PROGRESS = "in_progress"
    DONE = "done"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Step:
    """Google gives a step no times, so its start and its finish are each a window."""

    kind: str
    state: StepState
    resources: tuple[str, ...] = ()
    started_after: datetime | None = None
    started_by: datetime | None = None
    finished_after: datetime | None = None
    finished_by: datetime | None = None

    @property
    def title(self) -> str:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", self.kind).capitalize()
        for word, spelling in _SPELLINGS.items():
            words = words.replace(word, spelling)
        return words or "Unnamed step"


_SPELLINGS = {"nodeset": "node set", "lustre": "Lustre", "filestore": "Filestore"}


class OperationFacts(Struct, frozen=True):
    name: str
    state: OperationState
    verb: str = ""
    target: str = ""
    error: str = ""
    message: str = ""
    created_at: datetime | None = None
    ended_at: datetime | None = None
    steps: tuple[Step, ...] = ()


def time_steps(
    operation: OperationFacts,
    known: Sequence[Step],
    previous_poll: datetime | None,
    polled_by: datetime,
) -> list[Step]:
    """The operation's steps as now listed, with the windows that this poll adds to `known`."""
    by = min(polled_by, operation.ended_at or polled_by)
    by = max(by, operation.created_at or by)
    timed = []
    for step, before in zip(operation.steps, _match(operation.steps, known), strict=True):
        if before is None or _progress(step) < _progress(before):
            before, bounds = replace(step, state=StepState.WAITING), [operation.created_at]
        else:
            bounds = [operation.created_at, before.started_after, previous_poll]
        latest = max(filter(None, bounds), default=None)
        after = latest and min(latest, by)
        now = replace(before, state=step.state, resources=step.resources)
        if _progress(before) < 1 <= _progress(step):
            now = replace(now, started_after=after, started_by=by)
        if _progress(before) < 2 <= _progress(step):
            now = replace(now, finished_after=after, finished_by=by)
        timed.append(now)
    return timed or list(known)


def _progress(step: Step) -> int:
    return {StepState.IN_PROGRESS: 1, StepState.DONE: 2}.get(step.state, 0)


def _match(steps: Sequence[Step], known: Sequence[Step]) -> list[Step | None]:
    """Steps have no id: pair them by kind and resources, then what is left by kind and order."""
    unclaimed = list(known)

    def claim(step: Step, *, exact: bool) -> Step | None:
        for position, other in enumerate(unclaimed):
            if other.kind == step.kind and (not exact or other.resources == step.resources):
                return unclaimed.pop(position)
        return None

    exact = [claim(step, exact=True) for step in steps]
    return [found or claim(step, exact=False) for step, found in zip(steps, exact, strict=True)]
