"""Lustre backup schedules. Google names no time zone for them, so UTC is assumed."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise

from msgspec import Struct

DAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_DAY = timedelta(days=1)


class Schedule(Struct, frozen=True):
    bucket: str
    days: tuple[str, ...] = DAYS
    minute: int | None = None
    """Minutes after midnight, up to 24:00. None when Google gives no time of day."""
    lustres: tuple[str, ...] = ()

    @property
    def time(self) -> str | None:
        return None if self.minute is None else f"{self.minute // 60:02}:{self.minute % 60:02}"

    def runs(self, start: datetime, end: datetime) -> Iterator[datetime]:
        """Runs in [start, end). With no time of day, a run is dated by the start of its day."""
        day = datetime.combine(start.astimezone(UTC).date(), time(), UTC) - 2 * _DAY
        while day < end:
            run = day + timedelta(minutes=self.minute or 0)
            if DAYS[day.weekday()] in self.days and start <= run < end:
                yield run
            day += _DAY

    def next_run(self, now: datetime) -> datetime | None:
        return next((run for run in self.runs(now, now + 8 * _DAY) if run > now), None)

    @property
    def longest_gap(self) -> timedelta | None:
        days = [number for number, day in enumerate(DAYS) if day in self.days]
        if not days:
            return None
        return max(later - earlier for earlier, later in pairwise([*days, days[0] + 7])) * _DAY
