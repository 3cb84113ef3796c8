"""The rules that a new installation starts with.

In a real fleet some node is down nearly all the time, so only lost capacity is critical.
"""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from fleet.domain.notices import Severity
from fleet.store.models import Rule
from fleet.store.pulses import Duty, last_turn, record_turn

CRITICAL, WARNING = Severity.CRITICAL, Severity.WARNING

# Name, severity, condition, threshold, and the minutes to wait and to keep firing.
_DEFAULTS = [
    ("Burst of failures", CRITICAL, "nodes_lost", 4, 0, 45),
    ("A tenth of a cluster is out", CRITICAL, "share_out", 10, 5, 15),
    ("Training cluster in error", CRITICAL, "training_cluster_error", 0, 2, 5),
    ("Capacity is reduced", WARNING, "share_out", 5, 30, 60),
    ("Far fewer nodes than configured", WARNING, "below_configured", 20, 60, 15),
    ("Node stuck starting", WARNING, "node_starting_too_long", 60, 0, 5),
    ("Operation failed", WARNING, "operation_failed", 0, 0, 0),
    ("Operation stuck", WARNING, "step_stuck", 3, 0, 0),
    ("Operation running for hours", WARNING, "operation_too_long", 180, 0, 0),
    ("Backup failed", WARNING, "backup_failed", 0, 0, 0),
    ("Backup missed", WARNING, "backup_missed", 0, 0, 0),
    ("Lustre not active", WARNING, "lustre_not_active", 0, 30, 5),
    ("Fleet is blind", WARNING, "source_blind", 0, 0, 0),
]
_REMIND = timedelta(hours=4)


def install_default_rules() -> None:
    """Only once, so that a rule that someone deletes stays deleted."""
    if last_turn(Duty.INSTALL_DEFAULTS):
        return
    rules = [
        Rule(
            name=name,
            severity=severity,
            condition=condition,
            threshold=threshold,
            for_seconds=60 * wait,
            keep_firing_seconds=60 * keep,
            remind_seconds=_REMIND.seconds if severity is CRITICAL else 0,
            ignore_expected=True,
            is_default=True,
        )
        for name, severity, condition, threshold, wait, keep in _DEFAULTS
    ]
    with transaction.atomic():
        record_turn(Duty.INSTALL_DEFAULTS, timezone.now())
        Rule.objects.bulk_create(rules, ignore_conflicts=True)
