"""What each kind of destination provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from fleet.domain.notices import AlertRow, Notice
from fleet.notify.batches import Batch
from fleet.notify.target import Target
from fleet.notify.transport import Request


def _url_alone(url: str, routing_key: str) -> Target:
    return Target(url)


@dataclass(frozen=True, slots=True)
class Kind:
    label: str
    url_hint: str
    batches: Callable[[Sequence[AlertRow]], list[Batch]]
    """Splits alerts that changed together into notices, each of which is one request."""
    render: Callable[[Notice, str, datetime], Request]
    """Takes the notice, the target's secret and the time of this attempt."""
    target: Callable[[str, str], Target] = _url_alone
    """Completes the URL and the routing key that a user typed."""
    resend_every: timedelta | None = None
    """Set if the receiver forgets a firing alert that is not repeated."""
    signs: bool = False
    """The receiver needs the target's secret to verify messages, so it is shown once."""
    opens_incidents: bool = False
    """A firing alert stays open until it is resolved, so a test is resolved at once."""
