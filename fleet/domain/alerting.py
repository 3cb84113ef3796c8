"""The life cycle of an alert, as one pure function."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from fleet.domain.notices import AlertState


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


@dataclass(frozen=True)
class Timing:
    wait: timedelta
    keep_firing: timedelta


@dataclass(frozen=True)
class Phase:
    state: AlertState
    turning_since: datetime | None = None
    """Since when a pending alert has been true, or a firing one false, without a break."""

    def turns_at(self, timing: Timing) -> datetime | None:
        delay = timing.wait if self.state == AlertState.PENDING else timing.keep_firing
        return self.turning_since + delay if self.turning_since else None


def next_phase(
    phase: Phase | None, holds: bool | None, timing: Timing, now: datetime
) -> Phase | None:
    """None is no alert. An unknown condition neither fires nor resolves, and stops both clocks."""
    if holds is None:
        return Phase(phase.state) if phase else None
    firing = phase is not None and phase.state == AlertState.FIRING
    if holds == firing:
        return Phase(AlertState.FIRING) if firing else None
    since = min(phase.turning_since or now, now) if phase else now
    if now - since >= (timing.keep_firing if firing else timing.wait):
        return Phase(AlertState.RESOLVED if firing else AlertState.FIRING)
    return Phase(AlertState.FIRING if firing else AlertState.PENDING, since)


RETRY_FOR = timedelta(days=1)
_LONGEST_RETRY_SECONDS = 900


def retry_delay(attempts: int, requested: float, jitter: float) -> timedelta:
    """About 2 s, doubling up to 15 minutes. `jitter` is from 0 to 1."""
    backoff = min(2 ** min(attempts, 10), _LONGEST_RETRY_SECONDS) * (0.75 + jitter / 4)
    return timedelta(seconds=max(backoff, requested))
