"""Every condition that a rule can have. A new one is a function and a line here."""

from fleet.alerts.condition import Condition
from fleet.alerts.conditions import (
    nodes,
    operations,
    outages,
    shortfall,
    sources,
    storage,
    training,
)

CONDITIONS = {
    "nodes_out": Condition("At least {} nodes of a cluster are out", outages.NODES_OUT, 1),
    "share_out": Condition("At least {}% of a cluster is out", outages.SHARE_OUT, 10),
    "nodes_lost": Condition("At least {} nodes go out within 15 minutes", outages.NODES_LOST, 4),
    "node_out_too_long": Condition("A node has been out for {} hours", outages.OUT_TOO_LONG, 72),
    "node_starting_too_long": Condition(
        "A node has been starting for {} minutes", nodes.STARTING_TOO_LONG, 60
    ),
    "below_configured": Condition(
        "Over {}% fewer nodes work than are configured", shortfall.BelowConfigured()
    ),
    "repeat_offender": Condition("A node has had {} outages in 28 days", nodes.REPEAT_OFFENDER, 3),
    "operation_failed": Condition("An operation has failed", operations.failed),
    "operation_too_long": Condition(
        "An operation has run for {} minutes", operations.too_long, 180
    ),
    "step_stuck": Condition("A step has taken {} times its usual time", operations.step_stuck, 3),
    "training_cluster_error": Condition("A training cluster is in error", training.cluster_error),
    "job_failed": Condition("A custom job has failed", training.job_failed),
    "backup_failed": Condition("A backup has failed", storage.backup_failed),
    "backup_missed": Condition("A backup was missed", storage.backup_missed),
    "backup_unscheduled": Condition(
        "A Lustre instance has no backup schedule", storage.unscheduled
    ),
    "backup_too_old": Condition("The last good export is over {} hours old", storage.too_old, 48),
    "lustre_not_active": Condition("A Lustre instance is not active", storage.not_active),
    "source_blind": Condition("A project's feeds are failing or stale", sources.blind),
}
