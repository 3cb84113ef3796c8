"""Times are whole seconds since the epoch."""

from datetime import UTC, datetime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def anchor_at(now: datetime | None) -> int:
    return int((now or datetime.now(UTC)).timestamp())
