from fleet.store.models.access import AuditEntry, SignInFailure, Token, User
from fleet.store.models.alerts import Alert, Delivery, Destination, Rule, Scoped, Silence
from fleet.store.models.clusters import Cluster, ConfigVersion, NodeGroup
from fleet.store.models.history import Burst, Census, Gap, Outage, Pruning, Rollup, Span
from fleet.store.models.jobs import Job, JobMount
from fleet.store.models.lustre import Export, ExportWatch, Lustre
from fleet.store.models.nodes import Event, Node
from fleet.store.models.operations import Operation
from fleet.store.models.reports import Price
from fleet.store.models.sources import AT_ONCE, Feed, Listed, Pulse, Source

__all__ = [
    "AT_ONCE",
    "Alert",
    "AuditEntry",
    "Burst",
    "Census",
    "Cluster",
    "ConfigVersion",
    "Delivery",
    "Destination",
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
    "Price",
    "Pruning",
    "Pulse",
    "Rollup",
    "Rule",
    "Scoped",
    "SignInFailure",
    "Silence",
    "Source",
    "Span",
    "Token",
    "User",
]
