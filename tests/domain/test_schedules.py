from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from fleet.domain.schedules import DAYS, Schedule

ZONES = [
    UTC,
    ZoneInfo("America/New_York"),
    ZoneInfo("Australia/Lord_Howe"),
    ZoneInfo("Asia/Kolkata"),
]
WEEK = timedelta(days=7)

days = st.sets(st.sampled_from(DAYS), min_size=1).map(
    lambda chosen: tuple(sorted(chosen, key=DAYS.index))
)
minutes = st.sampled_from([0, 1, 1439, 1440, None]) | st.integers(0, 1440)
schedules = st.builds(Schedule, bucket=st.just("b"), days=days, minute=minutes)
# Around the ends of a week, a year and daylight saving.
moments = st.builds(
    lambda base, hours, zone: (base + timedelta(hours=hours)).astimezone(zone),
    st.sampled_from(
        [datetime(*day, tzinfo=UTC) for day in [(2026, 3, 8), (2026, 11, 1), (2027, 1, 1)]]
    ),
    st.integers(-72, 72),
    st.sampled_from(ZONES),
)


@given(schedules, moments)
def test_the_next_run_is_the_first_that_a_walk_through_the_days_finds(schedule, now):
    midnights = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(400))
    runs = (
        day + timedelta(minutes=schedule.minute or 0)
        for day in midnights
        if day.strftime("%A").upper() in schedule.days
    )
    assert schedule.next_run(now) == next(run for run in runs if run > now)


@given(schedules, moments)
def test_any_week_holds_one_run_for_each_day(schedule, start):
    assert len(list(schedule.runs(start, start.astimezone(UTC) + WEEK))) == len(schedule.days)


@given(schedules, moments)
def test_the_longest_gap_is_the_longest_between_two_runs(schedule, start):
    runs = schedule.runs(start, start + 3 * WEEK)
    assert schedule.longest_gap == max(later - earlier for earlier, later in pairwise(runs))


def test_monday_and_thursday_allow_96_hours():
    assert Schedule("b", ("MONDAY", "THURSDAY"), 270).longest_gap == timedelta(hours=96)


def test_hour_24_on_sunday_is_midnight_on_monday():
    saturday = datetime(2026, 3, 7, tzinfo=UTC)
    assert Schedule("b", ("SUNDAY",), 1440).next_run(saturday) == datetime(2026, 3, 9, tzinfo=UTC)
