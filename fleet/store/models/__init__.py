from fleet.store.models.access import AuditEntry, Token, User
from fleet.store.models.clusters import Cluster, ConfigVersion, NodeGroup
from fleet.store.models.history import Census, Gap, Outage, Pruning, Rollup, Span
from fleet.store.models.jobs import Job, JobMount
from fleet.store.models.lustre import Export, ExportWatch, Lustre
from fleet.store.models.nodes import Event, Node
from fleet.store.models.operations import Operation
from fleet.store.models.sources import AT_ONCE, Feed, Listed, Pulse, Source

__all__ = [
    "AT_ONCE",
    "AuditEntry",
    "Census",
    "Cluster",
    "ConfigVersion",
    "Event",
    "Export",
    "ExportWatch",
    "Feed",
    "Gap",
    "Job",
    "JobMount",
    "Listed",
    "Lustre",
    "Node",
    "NodeGroup",
    "Operation",
    "Outage",
    "Pruning",
    "Pulse",
    "Rollup",
    "Source",
    "Span",
    "Token",
    "User",
]
