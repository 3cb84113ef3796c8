"""Where Google's accounts of a node or a cluster have contradicted each other for a while."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fleet.domain.feeds import FeedKind
from fleet.domain.operations import OperationState
from fleet.domain.time import from_ms, to_ms
from fleet.queries.paging import Page, Paging, page_of_rows
from fleet.queries.selection import GroupFilter, Selection, select
from fleet.queries.sources import Freshness, feed_freshness
from fleet.store.models import Node, Operation

A_WHILE = timedelta(minutes=10)


@dataclass(slots=True)
class DisagreementRow:
    cluster: str
    node: str | None
    node_id: int | None
    since: datetime
    description: str


def list_disagreements(
    matching: GroupFilter, now: datetime, paging: Paging
) -> Page[DisagreementRow]:
    """Oldest first."""
    rows = disagreements(select(matching, now))
    return page_of_rows(rows, lambda row: (to_ms(row.since), row.cluster, row.node or ""), paging)


def disagreements(selection: Selection) -> list[DisagreementRow]:
    now = selection.now
    nodes = Node.objects.filter(selection.holds(), disagreement_since__lte=to_ms(now - A_WHILE))
    rows = [
        DisagreementRow(
            selection.clusters[cluster].name, name, pk, from_ms(since or 0), description
        )
        for cluster, name, pk, since, description in nodes.exclude(
            cluster__in=selection.stale
        ).values_list("cluster", "name", "pk", "disagreement_since", "disagreement")
    ]
    reconciling = [
        each for each in selection.clusters.values() if each.reconciling_since and not each.ended_at
    ]
    running = Operation.objects.filter(state=OperationState.RUNNING)
    busy = set(running.values_list("target", flat=True))
    kinds = (FeedKind.DIRECTOR_CLUSTERS, FeedKind.DIRECTOR_OPERATIONS)
    feeds = feed_freshness(kinds, {each.source_id for each in reconciling}, now)
    for cluster in reconciling:
        since = cluster.reconciling_since or now
        blind = any(
            feeds.get((k, cluster.source_id, cluster.location), Freshness()).stale for k in kinds
        )
        if since <= now - A_WHILE and cluster.name not in busy and not blind:
            description = "The cluster is reconciling, but no operation is running"
            rows.append(DisagreementRow(cluster.name, None, None, since, description))
    return rows
