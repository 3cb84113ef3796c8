"""Keeps cluster events for longer than Google's latest hundred."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import F, Q

from fleet.domain.clusters import ClusterEvent
from fleet.domain.nodes import Host
from fleet.ingest.listed import fingerprint
from fleet.store.bulk import batches
from fleet.store.models import Cluster, Event, Node

_HOST_NAME = re.compile(r"[a-z][a-z0-9-]*[a-z0-9]")


def record_events(cluster: Cluster, events: Sequence[ClusterEvent]) -> None:
    if not events:
        return
    recent = cluster.events.filter(time__gte=min(event.time for event in events))
    known = set(recent.values_list("fingerprint", flat=True))
    new = [event for event in dict.fromkeys(events) if fingerprint(event) not in known]
    words = {event: set(_HOST_NAME.findall(event.message)) for event in new}
    nodes = Node.objects.filter(Q(cluster=cluster) | Q(shared_with=cluster))
    ids: dict[str, int] = {}
    for names in batches(list(set().union(*words.values()))):
        # A node that left because Cluster Director lists it too gives way to that one.
        ids.update(
            nodes.filter(vm__in=names)
            .order_by(F("shared_with").asc(nulls_first=True))
            .values_list("vm", "id")
        )
    _save(cluster, {event: [ids[word] for word in words[event] if word in ids] for event in new})


def record_replacements(
    cluster: Cluster, hosts: Iterable[tuple[int, str, Host, Host]], at: datetime
) -> None:
    """`hosts` holds a node's id and name, and where it ran before and after."""
    events = {}
    for node, name, old, new in hosts:
        for kind, before, after in (
            ("VM", old.instance_id, new.instance_id),
            ("host", old.host, new.host),
        ):
            if before and after and before != after:
                message = f"The {kind} of {name} was replaced: {before} is now {after}."
                events[ClusterEvent(at, f"{kind.upper()}_REPLACED", message)] = [node]
    if events:
        _save(cluster, events)


def _save(cluster: Cluster, events: dict[ClusterEvent, list[int]]) -> None:
    saved = Event.objects.bulk_create(
        Event(
            cluster=cluster, time=e.time, type=e.type, message=e.message, fingerprint=fingerprint(e)
        )
        for e in events
    )
    link = Event.nodes.through
    link.objects.bulk_create(
        link(event_id=event.pk, node_id=node)
        for event, nodes in zip(saved, events.values(), strict=True)
        for node in nodes
    )
