"""How a cluster's nodes are laid out: by node set, by attribute, by rack and one by one."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count

from fleet.domain.clusters import ClusterKind, NodeSet
from fleet.domain.names import natural_key
from fleet.domain.status import POSITION, Status
from fleet.domain.tally import Tally
from fleet.queries.clusters import ClusterListFilter, config_at
from fleet.queries.counts import Cell, breakdown, cells_by, count_nodes, node_tally
from fleet.queries.filters import ClusterFilter
from fleet.queries.nodes import NodeFilter, matching_nodes
from fleet.queries.paging import Page, Paging, page_of_rows
from fleet.queries.selection import Attribute, GroupFilter, Selection, select
from fleet.store.models import Cluster, Node


class BreakdownFilter(NodeFilter):
    by: Attribute = "nodeset"


@dataclass(slots=True)
class BreakdownRow:
    value: str
    nodes: int
    counts: dict[str, int]


@dataclass(slots=True)
class CapacityRow:
    """A node set as configured, as listed and as working."""

    cluster: str
    nodeset: str
    machine_type: str
    provisioning: str
    reservations: list[str]
    zone: str
    min_nodes: int | None
    max_nodes: int | None
    listed: int
    shared: int
    """Further nodes of a training cluster, which are counted under Cluster Director."""
    working: int | None
    short: int | None
    """How many fewer are working than the minimum. Empty while the cluster is stale."""


@dataclass(slots=True)
class RackRow:
    block: str
    sub_block: str
    nodes: int
    out: int
    counts: dict[str, int]

    @property
    def tally(self) -> Tally:
        return Tally(self.counts.values())


def list_breakdown(matching: BreakdownFilter, now: datetime, paging: Paging) -> Page[BreakdownRow]:
    parts = breakdown(count_nodes(matching, select(matching, now)), matching.by)
    tallies = ((value, node_tally(cells)) for value, cells in parts.items())
    rows = (BreakdownRow(value, int(tally.total), tally.whole_counts()) for value, tally in tallies)
    return page_of_rows(rows, lambda row: (natural_key(row.value), row.value), paging)


def list_capacity(matching: ClusterListFilter, now: datetime, paging: Paging) -> Page[CapacityRow]:
    nodes = NodeFilter(**dict(matching))
    selection = select(nodes, now)
    clusters = list(Cluster.objects.filter(pk__in=selection.present_at(nodes.at)))
    rows = capacity(clusters, count_nodes(nodes, selection), selection.blind_at(nodes.at), nodes.at)
    return page_of_rows(
        rows, lambda row: (row.cluster, natural_key(row.nodeset), row.nodeset), paging
    )


def capacity(
    clusters: list[Cluster], cells: list[Cell], blind: set[int], at: datetime | None
) -> list[CapacityRow]:
    shared = _shared([cluster.pk for cluster in clusters])
    by_cluster = cells_by(cells, lambda group: group.cluster_id)
    rows = []
    for cluster in clusters:
        configured = config_at(cluster, at).nodesets
        listed = cells_by(by_cluster.get(cluster.pk, []), lambda group: group.nodeset)
        for name in sorted({*configured, *listed}, key=natural_key):
            spec, own = configured.get(name, NodeSet()), listed.get(name, [])
            seen = own[0].group if own else spec
            tally, elsewhere = node_tally(own), shared.get((cluster.pk, name), 0)
            working = None if cluster.pk in blind else int(tally.working)
            rows.append(
                CapacityRow(
                    cluster=cluster.name,
                    nodeset=name,
                    machine_type=spec.machine_type or seen.machine_type,
                    provisioning=spec.provisioning or seen.provisioning,
                    reservations=list(spec.reservations),
                    zone=spec.zone or seen.zone,
                    min_nodes=spec.min_nodes if name in configured else None,
                    max_nodes=spec.max_nodes if name in configured else None,
                    listed=int(tally.total),
                    shared=elsewhere,
                    working=working,
                    short=None if working is None else max(0, spec.min_nodes - working - elsewhere),
                )
            )
    return rows


def configured_minimums(clusters: list[int]) -> dict[int, dict[str, tuple[int, str]]]:
    """By cluster and node set: how many nodes it should list itself, and their provisioning."""
    shared = _shared(clusters)
    configured = Cluster.objects.filter(pk__in=clusters).values_list(
        "pk", "configuration__nodesets"
    )
    return {
        pk: {
            name: (spec["min_nodes"] - shared.get((pk, name), 0), spec["provisioning"])
            for name, spec in nodesets.items()
        }
        for pk, nodesets in configured
    }


def _shared(clusters: list[int]) -> dict[tuple[int, str], int]:
    twins = Node.objects.filter(shared_with__in=clusters, shared_with__isnull=False, left=None)
    counted = twins.values_list("shared_with", "shared_pool").annotate(Count("pk"))
    return {(cluster, pool): nodes for cluster, pool, nodes in counted}


def list_topology(matching: ClusterFilter, now: datetime, paging: Paging) -> Page[RackRow]:
    racks = topology(select(GroupFilter(**dict(matching)), now))
    return page_of_rows(racks, lambda rack: (rack.block, rack.sub_block), paging)


def topology(selection: Selection) -> list[RackRow]:
    """Sub-blocks with the most nodes out come first. Only training clusters report hosts."""
    training = [pk for pk, each in selection.clusters.items() if each.kind == ClusterKind.TRAINING]
    placed = Node.objects.filter(left=None).exclude(sub_block="")
    counted = placed.values_list("cluster", "block", "sub_block", "status").annotate(Count("pk"))
    rows = [
        *counted.filter(cluster__in=training),
        *counted.filter(shared_with__in=training, shared_with__isnull=False),
    ]
    owners = Cluster.objects.filter(pk__in={row[0] for row in rows}).defer("configuration")
    stale = {owner.pk for owner in owners if owner.is_stale(selection.now)}
    tallies: defaultdict[tuple[str, str], Tally] = defaultdict(Tally)
    for owner, block, sub_block, status, count in rows:
        tallies[block, sub_block].add(Status.UNKNOWN if owner in stale else status, count)
    racks = (
        RackRow(*key, int(t.total), int(t.out), t.whole_counts()) for key, t in tallies.items()
    )
    return sorted(
        racks, key=lambda rack: (-rack.out, natural_key(f"{rack.block}/{rack.sub_block}"))
    )


def node_map(selection: Selection, at: datetime | None) -> dict[str, Any]:
    """Columns rather than rows, which keeps ten thousand nodes small."""
    nodes = matching_nodes(NodeFilter(at=at), selection, selection.blind_at(at))
    nodesets = {pk: group.nodeset for pk, group in selection.groups.items()}
    members = defaultdict(list)
    for node in nodes.values_list("sort_key", "pk", "name", "shown_status", "shown_group"):
        members[nodesets[node[-1]]].append(node)
    blocks = []
    for nodeset in sorted(members, key=natural_key):
        _, ids, names, statuses, _ = zip(*sorted(members[nodeset]), strict=True)
        positions = [POSITION[status] for status in statuses]
        blocks.append({"name": nodeset, "ids": ids, "names": names, "statuses": positions})
    return {"statuses": list(POSITION), "nodesets": blocks}
