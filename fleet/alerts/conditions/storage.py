from collections.abc import Iterator
from datetime import timedelta

from fleet.alerts.situation import Finding, Situation
from fleet.domain.backups import BackupState
from fleet.domain.feeds import FeedKind
from fleet.domain.names import short_name
from fleet.domain.wording import clipped, duration
from fleet.queries.ledger import BackupRow
from fleet.queries.lustre import ACTIVE, LustreFilter, list_lustre
from fleet.queries.paging import every_row
from fleet.store.models import Rule


def backup_failed(rule: Rule, situation: Situation) -> Iterator[Finding]:
    return _in_state(situation, BackupState.FAILED, "failed")


def backup_missed(rule: Rule, situation: Situation) -> Iterator[Finding]:
    return _in_state(situation, BackupState.MISSED, "was missed")


def unscheduled(rule: Rule, situation: Situation) -> Iterator[Finding]:
    for row in situation.backups:
        if row.lustre and row.state is BackupState.UNSCHEDULED:
            summary = f"No schedule backs up {short_name(row.lustre)}"
            known = situation.sees_schedules(row.project)
            yield Finding(row.lustre, summary if known else None, row.cluster or "")


def too_old(rule: Rule, situation: Situation) -> Iterator[Finding]:
    """Needs an export to go by: one that was never seen may just be invisible to Fleet."""
    for row in situation.backups:
        since = row.last_good_export or row.first_export
        if row.lustre and since and situation.now - since > timedelta(hours=rule.threshold):
            summary = (
                f"{short_name(row.lustre)} has had no good export for over {rule.threshold:g} h"
            )
            yield _finding(situation, row, summary)


def not_active(rule: Rule, situation: Situation) -> Iterator[Finding]:
    for instance in every_row(list_lustre, LustreFilter(), situation.now):
        if instance.state != ACTIVE:
            why = f": {clipped(instance.state_reason, 300)}" if instance.state_reason else ""
            summary = f"Lustre instance {short_name(instance.name)} is {instance.state}{why}"
            cluster = next(iter(situation.ledger.mounted_by.get(instance.name, {})), "")
            yield Finding(instance.name, None if instance.stale else summary, cluster)


def _in_state(situation: Situation, state: BackupState, verb: str) -> Iterator[Finding]:
    """While a later run is going or could not be seen, nothing says that the trouble is over."""
    for row in situation.backups:
        if row.lustre and row.state is state:
            age = row.last_good_export and duration(situation.now - row.last_good_export)
            good = f"{age} ago" if age else "never"
            detail = clipped(row.detail.rstrip("."), 300)
            summary = (
                f"The backup of {short_name(row.lustre)} {verb}: {detail}. Last good export: {good}"
            )
            yield _finding(situation, row, summary)
        elif row.lustre and row.state in (BackupState.UNVERIFIED, BackupState.RUNNING):
            yield _finding(situation, row, None)


def _finding(situation: Situation, row: BackupRow, summary: str | None) -> Finding:
    assert row.lustre
    seen = situation.sees(FeedKind.LUSTRE_OPERATIONS, row.lustre)
    return Finding(row.lustre, summary if seen else None, row.cluster or "")
