"""The window of a report: a month in a stated time zone, or any two times."""

import re
from datetime import datetime, timedelta
from functools import cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from django.utils import timezone
from pydantic import AfterValidator, Field, ModelWrapValidatorHandler, model_validator

from fleet.queries.filters import Text, Window, Word

_MONTH = re.compile(r"(19[89]\d|20\d\d)[-/](0?[1-9]|1[0-2])")


@cache
def zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(name: str) -> str:
    if name.lower() not in zone_names():
        raise ValueError("give a time zone such as UTC or Europe/Berlin")
    return zone_names()[name.lower()]


def _month(text: str) -> str:
    if match := _MONTH.fullmatch(text):
        return f"{match[1]}-{match[2]:0>2}"
    if text not in ("", "this", "last"):
        raise ValueError("give a month such as 2026-03, or `this` or `last`")
    return text


def month_before(first: datetime) -> datetime:
    return (first - timedelta(days=1)).replace(day=1)


class ReportWindow(Window):
    month: Annotated[Word, AfterValidator(_month)] = Field(
        "", description="Such as 2026-03, or `this` or `last`, in place of `from` and `to`."
    )
    tz: Annotated[Text, AfterValidator(_zone)] = Field(
        "UTC", description="The time zone of `month`, and of times that give no offset."
    )

    @model_validator(mode="wrap")
    @classmethod
    def _in_its_zone(cls, values: Any, handler: ModelWrapValidatorHandler[Any]) -> Any:
        given = str(values.get("tz", "")).strip().lower() if isinstance(values, dict) else ""
        with timezone.override(zone_names().get(given, "UTC")):
            window = handler(values)
        if window.month and (window.start or window.end):
            raise ValueError("Give `month`, or `from` and `to`, but not both.")
        return window

    def window(self, now: datetime) -> Window:
        if not self.month:
            return Window(start=self.start, end=self.end)
        first = self._first_of_month(now)
        return Window(start=first, end=(first + timedelta(days=31)).replace(day=1))

    def window_before(self, now: datetime) -> Window | None:
        """The month before, or as long a time again. None for a window without a start."""
        if self.month:
            end = self._first_of_month(now)
            start = month_before(end)
        elif self.start and self.start < now:
            end = self.start
            start = end - (min(self.end or now, now) - end)
        else:
            return None
        return Window(start=start, end=end) if start.year > 1970 else None

    def _first_of_month(self, now: datetime) -> datetime:
        zone = ZoneInfo(self.tz)
        if self.month not in ("this", "last"):
            return datetime.fromisoformat(f"{self.month}-01").replace(tzinfo=zone)
        today = now.astimezone(zone)
        first = datetime(today.year, today.month, 1, tzinfo=zone)
        return first if self.month == "this" else month_before(first)
