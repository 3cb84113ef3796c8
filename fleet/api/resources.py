"""What Fleet has seen at Google."""

from ninja import Router

from fleet.api.lists import add_list, add_value
from fleet.domain.operations import Step
from fleet.queries import (
    backups,
    clusters,
    counts,
    events,
    history,
    jobs,
    layout,
    lustre,
    node_detail,
    nodes,
    operations,
    out_nodes,
)
from fleet.queries.filters import ClusterFilter
from fleet.queries.ledger import BackupRow

router = Router(tags=["fleet"])

add_list(
    router,
    "/clusters",
    "Clusters",
    clusters.ClusterListFilter,
    clusters.ClusterRow,
    clusters.list_clusters,
)
add_list(router, "/nodes", "Nodes", nodes.NodeFilter, nodes.NodeRow, nodes.list_nodes)
add_value(
    router,
    "/nodes/histogram",
    "Nodes per status",
    nodes.NodeFilter,
    counts.Histogram,
    counts.histogram,
)
add_list(
    router,
    "/nodes/history",
    "Mean nodes per status over time",
    history.HistoryFilter,
    history.HistoryRow,
    history.list_history,
)
add_list(
    router,
    "/nodes/out",
    "Out nodes by reason, oldest first",
    nodes.NodeFilter,
    out_nodes.ReasonRow,
    out_nodes.list_out_by_reason,
)
add_list(
    router,
    "/nodes/spans",
    "One node's timeline",
    node_detail.TimelineFilter,
    node_detail.SpanRow,
    node_detail.list_spans,
)
add_list(
    router,
    "/operations",
    "Operations",
    operations.OperationFilter,
    operations.OperationRow,
    operations.list_operations,
)
add_list(
    router,
    "/operations/steps",
    "An operation's steps, in Google's order",
    operations.OneOperation,
    Step,
    operations.list_steps,
)
add_list(
    router,
    "/backups",
    "Backup schedules and their state",
    backups.BackupFilter,
    BackupRow,
    backups.list_backups,
)
add_list(
    router, "/lustre", "Lustre instances", lustre.LustreFilter, lustre.LustreRow, lustre.list_lustre
)
add_list(
    router,
    "/lustre/exports",
    "Lustre exports",
    lustre.ExportFilter,
    lustre.ExportRow,
    lustre.list_exports,
)
add_list(router, "/jobs", "Custom jobs", jobs.JobFilter, jobs.JobRow, jobs.list_jobs)
add_list(
    router, "/events", "Cluster events", events.EventFilter, events.EventRow, events.list_events
)
add_list(
    router,
    "/configurations",
    "Each version of each cluster's configuration",
    ClusterFilter,
    clusters.ConfigurationRow,
    clusters.list_configurations,
)
add_list(
    router,
    "/nodesets",
    "Configured, listed and working nodes",
    clusters.ClusterListFilter,
    layout.CapacityRow,
    layout.list_capacity,
)
add_list(
    router,
    "/topology",
    "Nodes per physical sub-block",
    ClusterFilter,
    layout.RackRow,
    layout.list_topology,
)
add_list(
    router,
    "/nodes/breakdown",
    "Nodes per status and attribute",
    layout.BreakdownFilter,
    layout.BreakdownRow,
    layout.list_breakdown,
)
