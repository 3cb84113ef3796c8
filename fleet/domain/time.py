"""History is kept in integer milliseconds, which databases sum far faster than timestamps."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)

ROLLUP_WIDTHS = (10 * MINUTE, HOUR, 6 * HOUR, DAY)
STALE_AFTER_INTERVALS = 3


def to_ms(moment: datetime) -> int:
    return (moment - EPOCH) // _MILLISECOND


# Changes are dated by their poll, so rows share few distinct times.
@lru_cache(maxsize=4096)
def from_ms(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


def from_optional_ms(ms: int | None) -> datetime | None:
    return None if ms is None else from_ms(ms)


def floor_to(ms: int, width: int) -> int:
    return ms - ms % width


def ceil_to(ms: int, width: int) -> int:
    return ms + -ms % width


def overlap(start: int, end: int, other_start: int, other_end: int) -> int:
    return max(0, min(end, other_end) - max(start, other_start))


def merged(periods: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(periods):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def split(start: int, end: int, width: int) -> Iterator[tuple[int, int, int]]:
    """Cut a period at multiples of `width`: each bucket's start, and the part within it."""
    if start < end:
        for bucket in range(floor_to(start, width), end, width):
            yield bucket, max(start, bucket), min(end, bucket + width)


def is_stale(observed_at: datetime | None, interval: float, now: datetime) -> bool:
    """An observation from the future, left by a clock that stepped back, is not fresh either."""
    if observed_at is None:
        return True
    return abs(now - observed_at) > timedelta(seconds=STALE_AFTER_INTERVALS * interval)
