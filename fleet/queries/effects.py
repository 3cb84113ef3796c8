"""What changed in a cluster while an operation ran: its configuration, and its nodes' health."""

from dataclasses import dataclass
from datetime import datetime

from fleet.domain.config_diff import Difference, differences
from fleet.domain.time import to_ms
from fleet.queries.counts import count_nodes, node_tally
from fleet.queries.nodes import NodeFilter
from fleet.queries.operations import OneOperation, OperationRow, get_operation
from fleet.queries.paging import Page, Paging, page_in_order
from fleet.queries.retention import is_pruned
from fleet.queries.selection import select
from fleet.store.models import ConfigVersion, Operation


@dataclass(slots=True)
class Effect:
    differences: list[Difference] | None
    """Empty if Fleet had not seen the cluster before the operation began."""
    nodes_before: dict[str, int] | None
    nodes_after: dict[str, int] | None
    """At its end, or now if it is still running."""


def get_effect(matching: OneOperation, now: datetime) -> Effect:
    return effect_of(get_operation(matching.operation, now), now)


def list_differences(matching: OneOperation, now: datetime, paging: Paging) -> Page[Difference]:
    return page_in_order(get_effect(matching, now).differences or [], paging)


def effect_of(operation: OperationRow, now: datetime) -> Effect:
    if not operation.target:
        return Effect(None, None, None)
    # One that vanished unfinished was over by the listing that lacked it.
    end = operation.ended_at or Operation.objects.get(pk=operation.id).gone_at
    versions = ConfigVersion.objects.filter(cluster__name=operation.target).order_by("pk")
    before = versions.filter(seen_at__lte=operation.created_at).last()
    changes = None
    if before:
        # A version first seen after the end may still have been made before it.
        during = versions.filter(cluster=before.cluster_id, changed_after__lt=end or now)
        after = during.filter(pk__gt=before.pk).last() or before
        changes = list(differences(before.configuration, after.configuration))
    selection = select(NodeFilter(cluster=operation.target), now)

    def nodes(at: datetime | None) -> dict[str, int] | None:
        if at and is_pruned(to_ms(at)):
            return None
        tally = node_tally(count_nodes(NodeFilter(at=at and min(at, now)), selection))
        return tally.whole_counts() if tally.total else None

    return Effect(changes, nodes(operation.created_at), nodes(end))
