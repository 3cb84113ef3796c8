"""Backups as a list and as a calendar."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Annotated

from fleet.domain.backups import AT_RISK, BackupState, judge_runs
from fleet.domain.names import name_part, natural_key, region_of, short_name
from fleet.queries.filters import ClusterFilter, Several, Text, canonical_name
from fleet.queries.ledger import BackupRow, Ledger
from fleet.queries.paging import Page, Paging, page_of_rows
from fleet.store.models import Lustre


class BackupFilter(ClusterFilter):
    state: Annotated[tuple[BackupState, ...], Several] = ()
    lustre: Text = ""


@dataclass(slots=True)
class CalendarEntry:
    time: datetime
    name: str
    """The cluster whose schedule runs, or the instance that is under maintenance."""
    outcomes: dict[str, int] = field(default_factory=dict)
    """How many instances had each outcome. Empty for maintenance."""
    timed: bool = True
    end: datetime | None = None


SCHEDULED = "scheduled"
_RANKS = {state: rank for rank, state in enumerate(BackupState)}


def list_backups(matching: BackupFilter, now: datetime, paging: Paging) -> Page[BackupRow]:
    return page_of_rows(matching_backups(matching, Ledger(now)), backup_order, paging)


def backup_order(row: BackupRow) -> tuple[bytes, str, str]:
    return natural_key(short_name(row.lustre or "")), row.lustre or "", row.cluster or ""


def risk_order(row: BackupRow) -> tuple[int, bytes, str, str]:
    return _RANKS[row.state], *backup_order(row)


def by_risk(rows: list[BackupRow]) -> list[BackupRow]:
    return sorted(rows, key=risk_order)


def at_risk(rows: list[BackupRow]) -> list[BackupRow]:
    """Worst first. A collision is named once, by the first of its clusters among `rows`."""
    shown = {(row.lustre, row.cluster) for row in rows}

    def names_collision(row: BackupRow) -> bool:
        earlier = (each for each in row.collides_with if each < (row.cluster or ""))
        return bool(row.collides_with) and not any((row.lustre, each) in shown for each in earlier)

    return by_risk([row for row in rows if row.state in AT_RISK or names_collision(row)])


def upcoming(rows: list[BackupRow]) -> list[BackupRow]:
    coming = [row for row in rows if row.lustre and row.next_run_date]
    return sorted(coming, key=lambda row: (row.next_run_date, row.time or "", backup_order(row)))


def matching_backups(matching: BackupFilter, ledger: Ledger) -> list[BackupRow]:
    lustre, cluster = canonical_name(matching.lustre), canonical_name(matching.cluster)

    def matches(row: BackupRow) -> bool:
        clusters = (
            [row.cluster] if row.bucket else list(ledger.mounted_by.get(row.lustre or "", []))
        )
        location = name_part(row.lustre or row.cluster or "", "locations")
        return (
            (not matching.state or row.state in matching.state)
            and matching.project in ("", row.project)
            and matching.location in ("", location, region_of(location))
            and _names(lustre, [row.lustre])
            and _names(cluster, clusters)
        )

    return list(filter(matches, ledger.rows()))


def calendar(
    ledger: Ledger, rows: list[BackupRow], first_day: date, zone: tzinfo
) -> dict[date, list[CalendarEntry]]:
    """A week of the runs and maintenance that concern `rows`, by the day in the viewer's zone."""
    days: dict[date, list[CalendarEntry]] = {first_day + timedelta(n): [] for n in range(7)}
    shown = {(row.cluster, row.lustre) for row in rows}
    # A day wider on each side, so that runs with only a date in UTC are found too.
    start = datetime.combine(first_day - timedelta(1), time(), zone)
    end = start + timedelta(9)
    entries = []
    for plan in ledger.plans:
        outcomes: dict[datetime, Counter[str]] = {}
        for lustre in plan.lustres:
            if (plan.cluster.name, lustre) not in shown:
                continue
            evidence = ledger.evidence(plan, lustre)
            for run in judge_runs(plan.schedule, evidence, start, end, ledger.now):
                # Before Fleet knew the schedule, only an export shows that it was in force.
                if run.due >= evidence.known_since or run.state not in (
                    None,
                    BackupState.UNVERIFIED,
                ):
                    outcomes.setdefault(run.due, Counter())[run.state or SCHEDULED] += 1
        timed = plan.schedule.minute is not None
        entries += [
            CalendarEntry(due, plan.cluster.name, dict(n), timed) for due, n in outcomes.items()
        ]
    serviced = Lustre.objects.filter(gone_at=None, maintenance_start__range=(start, end))
    instances = {lustre for _, lustre in shown}
    for name, begins, ends in serviced.values_list("name", "maintenance_start", "maintenance_end"):
        if begins and name in instances:
            entries.append(CalendarEntry(begins, name, end=ends))
    for entry in sorted(entries, key=lambda entry: (entry.time, entry.name)):
        day = (entry.time.astimezone(zone) if entry.timed else entry.time).date()
        days.get(day, []).append(entry)
    return days


def _names(wanted: str, names: Sequence[str | None]) -> bool:
    spellings = {each.lower() for name in names if name for each in (name, short_name(name))}
    return not wanted or wanted.lower() in spellings
