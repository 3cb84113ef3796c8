"""What a destination is told."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Severity(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"


class AlertState(StrEnum):
    PENDING = "pending"
    FIRING = "firing"
    RESOLVED = "resolved"


@dataclass(frozen=True, slots=True)
class AlertRow:
    """One episode of a rule on a subject. The same in REST, on pages and in a webhook."""

    id: int
    key: str
    """Names the episode for good, and is unique across installations."""
    rule: str
    condition: str
    severity: Severity
    state: AlertState
    subject: str
    summary: str
    project: str
    cluster: str | None
    url: str
    started_at: datetime
    fired_at: datetime | None
    resolved_at: datetime | None
    acknowledged_by: str = ""
    silenced: bool = False


@dataclass(frozen=True, slots=True)
class Notice:
    """Alerts of one rule that changed together: all firing, or all resolved."""

    id: str
    """The same on every attempt to deliver it."""
    timestamp: datetime
    alerts: tuple[AlertRow, ...]
    reminder: bool = False

    @property
    def resolved(self) -> bool:
        return self.alerts[0].state == AlertState.RESOLVED
