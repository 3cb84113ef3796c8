"""Matches Lustre exports to scheduled runs. An export is the only evidence that a backup ran."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from fleet.domain.operations import OperationState
from fleet.domain.schedules import Schedule

EARLY = timedelta(hours=1)
GRACE = timedelta(hours=6)
WEEK = timedelta(days=7)


class BackupState(StrEnum):
    """Worst first."""

    FAILED = "failed"
    MISSED = "missed"
    UNSCHEDULED = "unscheduled"
    EMPTY = "empty"
    UNVERIFIED = "unverified"
    RUNNING = "running"
    VERIFIED = "verified"


AT_RISK = (BackupState.FAILED, BackupState.MISSED, BackupState.UNSCHEDULED, BackupState.EMPTY)


class SeenExport(NamedTuple):
    started_at: datetime
    ended_at: datetime | None
    state: str
    error: str


@dataclass(frozen=True)
class Evidence:
    """What Fleet knows about one instance and one schedule's bucket."""

    exports: Sequence[SeenExport]
    """Oldest first."""
    first_export: datetime | None
    known_since: datetime
    """When both the instance and the schedule, as it is now, were known."""
    watches: Sequence[tuple[datetime, datetime]]


class Run(NamedTuple):
    due: datetime
    state: BackupState | None
    """None while the run is still to come, or may yet start."""
    detail: str
    settled_at: datetime | None = None
    """When it came to have failed or been missed."""


def judge_runs(
    schedule: Schedule, evidence: Evidence, start: datetime, end: datetime, now: datetime
) -> list[Run]:
    dues = schedule.runs(start, end + (schedule.longest_gap or WEEK))
    return [
        _judge(schedule, evidence, due, following, now)
        for due, following in pairwise(dues)
        if due < end
    ]


def lookback(schedule: Schedule) -> timedelta:
    """Far enough to hold a run whose outcome is settled."""
    return (schedule.longest_gap or WEEK) + _grace(schedule)


def bad_runs(
    schedule: Schedule, evidence: Evidence, start: datetime, end: datetime, now: datetime
) -> list[Run]:
    """The runs that failed or were missed, if they were due or settled within the period."""
    runs = judge_runs(schedule, evidence, start - lookback(schedule), end, now)
    return [
        run
        for run in runs
        if run.settled_at and (run.due >= start or start <= run.settled_at < end)
    ]


def backup_state(schedule: Schedule, evidence: Evidence, now: datetime) -> tuple[BackupState, str]:
    """The state of the latest run that has one, and why."""
    if evidence.first_export is None:
        return BackupState.UNVERIFIED, "No export into this bucket has been seen."
    runs = judge_runs(schedule, evidence, now - lookback(schedule), now + EARLY, now)
    judged = ((run.state, run.detail) for run in reversed(runs) if run.state)
    return next(judged, (BackupState.UNVERIFIED, "No run has been due yet."))


def collide(one: Schedule, other: Schedule, duration: timedelta, now: datetime) -> bool:
    """An instance runs one transfer at a time, and aborts a second."""
    if one.minute is None or other.minute is None:
        return False
    others = list(other.runs(now - WEEK, now + 2 * WEEK))
    margin = max(duration, EARLY)
    return any(abs(run - each) < margin for run in one.runs(now, now + WEEK) for each in others)


def _grace(schedule: Schedule) -> timedelta:
    return GRACE + timedelta(days=schedule.minute is None)


def _judge(
    schedule: Schedule, evidence: Evidence, due: datetime, following: datetime, now: datetime
) -> Run:
    matches = [each for each in evidence.exports if due - EARLY <= each.started_at < following]
    # One that started just before the following run speaks for this one only if nothing else does.
    if matches := [each for each in matches if each.started_at < following - EARLY] or matches:
        state, detail = _outcome(matches)
        ended = max(each.ended_at or each.started_at for each in matches)
        return Run(due, state, detail, ended if state is BackupState.FAILED else None)
    deadline = due + _grace(schedule)
    if now < deadline:
        return Run(due, None, "")
    if evidence.first_export is None or evidence.first_export > due:
        return Run(due, BackupState.UNVERIFIED, "No earlier export shows that runs can be seen.")
    watched_until = max((end for start, end in evidence.watches if start <= due), default=due)
    if evidence.known_since <= due and watched_until >= deadline:
        detail = "No export started, although earlier runs were seen."
        return Run(due, BackupState.MISSED, detail, deadline)
    if evidence.known_since <= due and now - watched_until < EARLY:
        return Run(due, None, "")
    return Run(due, BackupState.UNVERIFIED, "No export was seen, but Fleet was not watching.")


def _outcome(matches: Sequence[SeenExport]) -> tuple[BackupState, str]:
    states = {each.state for each in matches}
    if OperationState.SUCCEEDED in states:
        return BackupState.VERIFIED, ""
    if OperationState.RUNNING in states:
        return BackupState.RUNNING, ""
    if states == {OperationState.UNKNOWN}:
        return BackupState.UNVERIFIED, "The export was deleted before it was seen to end."
    return BackupState.FAILED, matches[-1].error
