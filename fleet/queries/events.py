from dataclasses import dataclass
from datetime import datetime

from django.db.models import Prefetch

from fleet.queries.filters import ClusterFilter, RowId, Text, Window, contains
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.store.models import Event, Node


class EventFilter(ClusterFilter, Window):
    type: Text = ""
    node: RowId | None = None
    q: Text = ""


@dataclass(slots=True)
class EventRow:
    time: datetime
    cluster: str
    type: str
    message: str
    nodes: dict[str, int]
    """The id of each node that the message names."""


def list_events(matching: EventFilter, now: datetime, paging: Paging) -> Page[EventRow]:
    """Newest first."""
    events = Event.objects.filter(
        matching.place("cluster__"),
        matching.named("cluster__name"),
        matching.within("time"),
        contains(matching.q, "message", "type"),
    )
    if matching.type:
        events = events.filter(type=matching.type.upper())
    if matching.node:
        events = events.filter(nodes=matching.node)
    named = Prefetch("nodes", Node.objects.only("name"))
    events = events.select_related("cluster").only("time", "type", "message", "cluster__name")
    return page_of_query(events.prefetch_related(named), ["-time", "-id"], paging).map(
        lambda event: EventRow(
            event.time,
            event.cluster.name,
            event.type,
            event.message,
            {node.name: node.pk for node in event.nodes.all()},
        )
    )
