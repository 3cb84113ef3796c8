"""Timelines are plain HTML bars, which need no chart library and fit a phone."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fleet.domain.operations import Step, StepState


@dataclass(frozen=True)
class Axis:
    start: datetime
    end: datetime

    def style(self, since: datetime, until: datetime) -> str:
        """CSS that places a bar."""
        length = max(self.end - self.start, timedelta(seconds=1))
        left = min(1, max(0, (since - self.start) / length))
        right = min(1, max(left, (until - self.start) / length))
        return f"left:{left:.3%};width:{right - left:.3%}"

    @property
    def middle(self) -> datetime:
        return self.start + (self.end - self.start) / 2


@dataclass(frozen=True)
class StepBar:
    step: Step
    possible: str
    """Where it may have been running."""
    certain: str
    """Where it was running for sure."""
    at_least: timedelta | None
    at_most: timedelta | None


def step_bar(step: Step, axis: Axis, last_running_at: datetime | None) -> StepBar:
    if step.started_by is None:
        return StepBar(step, "", "", None, None)
    done = step.state == StepState.DONE
    earliest, latest = step.started_after or axis.start, step.finished_by or axis.end
    sure_until = (step.finished_after if done else last_running_at) or step.started_by
    certain = sure_until > step.started_by
    return StepBar(
        step,
        possible=axis.style(earliest, latest),
        certain=axis.style(step.started_by, sure_until) if certain else "",
        at_least=sure_until - step.started_by if certain else None,
        at_most=latest - earliest if done and step.started_after else None,
    )
