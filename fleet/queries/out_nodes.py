"""What is broken, grouped as one would hand it to a colleague or to Slurm."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count

from fleet.domain import hostlist, reasons
from fleet.domain.status import OUT, Cause, likely_cause
from fleet.domain.time import from_ms
from fleet.queries.nodes import NodeFilter, matching_nodes, plain_number
from fleet.queries.paging import Page, Paging, page_of_rows
from fleet.queries.selection import Selection, select


@dataclass(slots=True)
class ReasonRow:
    cluster: str
    reason: str
    cause: Cause
    nodes: int
    gpus: float
    since: datetime
    """Of the node that has been out longest."""
    hostlist: str


def list_out_by_reason(matching: NodeFilter, now: datetime, paging: Paging) -> Page[ReasonRow]:
    return out_by_reason(matching, select(matching, now), paging)


def out_by_reason(matching: NodeFilter, selection: Selection, paging: Paging) -> Page[ReasonRow]:
    """Oldest first. A hostlist means something only within a cluster, so groups never span two."""
    statuses = tuple(status for status in matching.status or OUT if status in OUT)
    if not statuses:
        return Page([])
    only_out = matching.model_copy(update={"status": statuses})
    out = matching_nodes(only_out, selection, selection.blind_at(matching.at))
    groups = defaultdict(list)
    for node in out.values_list(
        "cluster", "held_reason", "held_since", "name", "shown_group", named=True
    ):
        groups[node.cluster, reasons.masked(node.held_reason)].append(node)
    keys = [(min(node.held_since for node in alike), *key) for key, alike in groups.items()]

    def row(key: tuple[int, int, str]) -> ReasonRow:
        since, cluster, mask = key
        alike = groups[cluster, mask]
        return ReasonRow(
            cluster=selection.clusters[cluster].name,
            reason=reasons.label([node.held_reason for node in alike]),
            cause=likely_cause(alike[0].held_reason),
            nodes=len(alike),
            gpus=plain_number(sum(selection.groups[node.shown_group].gpus for node in alike)),
            since=from_ms(since),
            hostlist=hostlist.fold(node.name for node in alike),
        )

    return page_of_rows(keys, lambda key: key, paging).map(row)


def commonest_reasons(selection: Selection) -> dict[int, tuple[str, int]]:
    """For each cluster, the reason that most of its out nodes give, and how many give it."""
    nodes = matching_nodes(NodeFilter(status=OUT), selection, selection.stale)
    counts: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for cluster, reason, count in nodes.values_list("cluster", "held_reason").annotate(Count("pk")):
        counts[cluster][reason] = count
    return {cluster: reasons.commonest(given) for cluster, given in counts.items()}
