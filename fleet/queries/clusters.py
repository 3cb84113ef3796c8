from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import F

from fleet.domain.clusters import ClusterConfig, ClusterKind
from fleet.domain.names import name_part, natural_key, short_name
from fleet.domain.tally import Tally
from fleet.queries.counts import Cell, cells_by, count_nodes, gpu_tally, node_tally
from fleet.queries.filters import ClusterFilter, Moment, Text
from fleet.queries.lookups import found
from fleet.queries.nodes import NodeFilter, plain_number
from fleet.queries.paging import Page, Paging, page_of_query, page_of_rows
from fleet.queries.selection import Selection, select
from fleet.store.models import Cluster, ConfigVersion


class ClusterListFilter(ClusterFilter):
    label: Text = ""
    at: Moment | None = None


@dataclass(slots=True)
class ClusterRow:
    id: int
    name: str
    cluster_id: str
    project: str
    location: str
    kind: ClusterKind
    state: str
    error: str
    reconciling: bool
    labels: dict[str, str]
    observed_at: datetime | None
    stale: bool
    nodes: int
    working: int
    out: int
    gpus: float
    gpus_out: float
    counts: dict[str, int]

    @property
    def tally(self) -> Tally:
        return Tally(self.counts.values())


@dataclass(slots=True)
class ConfigurationRow:
    cluster: str
    changed_after: datetime | None
    seen_at: datetime
    configuration: dict[str, Any]


def get_cluster(name: str) -> Cluster:
    """The latest cluster to have borne this name."""
    return found(Cluster.objects.filter(name=name), "cluster")


def cluster_choices() -> dict[str, str]:
    """Each live cluster's name and its id, with its project where two share an id."""
    names = list(Cluster.objects.filter(ended_at=None).values_list("name", flat=True))
    uses = Counter(map(short_name, names))
    labels = {
        name: short_name(name)
        + (
            f" ({name_part(name, 'projects')}, {name_part(name, 'locations')})"
            if uses[short_name(name)] > 1
            else ""
        )
        for name in names
    }
    return dict(sorted(labels.items(), key=lambda item: natural_key(item[1])))


def list_clusters(matching: ClusterListFilter, now: datetime, paging: Paging) -> Page[ClusterRow]:
    nodes = NodeFilter(**dict(matching))
    selection = select(nodes, now)
    rows = cluster_rows(selection, count_nodes(nodes, selection), matching.at)
    return page_of_rows(rows, lambda row: (natural_key(row.name), row.id), paging)


def cluster_rows(selection: Selection, cells: list[Cell], at: datetime | None) -> list[ClusterRow]:
    by_cluster = cells_by(cells, lambda group: group.cluster_id)
    blind, present = selection.blind_at(at), selection.present_at(at)
    rows = []
    for pk, cluster in selection.clusters.items():
        if pk not in present:
            continue
        nodes, gpus = node_tally(by_cluster.get(pk, [])), gpu_tally(by_cluster.get(pk, []))
        rows.append(
            ClusterRow(
                id=pk,
                name=cluster.name,
                cluster_id=cluster.cluster_id,
                project=cluster.project,
                location=cluster.location,
                kind=ClusterKind(cluster.kind),
                state="" if at else cluster.state,
                error="" if at else cluster.error,
                reconciling=not at and cluster.reconciling_since is not None,
                labels=cluster.labels,
                observed_at=cluster.observed_at,
                stale=pk in blind,
                nodes=int(nodes.total),
                working=int(nodes.working),
                out=int(nodes.out),
                gpus=plain_number(gpus.total),
                gpus_out=plain_number(gpus.out),
                counts=nodes.whole_counts(),
            )
        )
    return rows


def config_at(cluster: Cluster, moment: datetime | None) -> ClusterConfig:
    version = moment and cluster.versions.filter(seen_at__lte=moment).order_by("pk").last()
    return msgspec.convert(version.configuration, ClusterConfig) if version else cluster.config


def list_configurations(
    matching: ClusterFilter, now: datetime, paging: Paging
) -> Page[ConfigurationRow]:
    """Each version of each cluster's configuration, newest first."""
    versions = ConfigVersion.objects.filter(
        matching.place("cluster__"), matching.named("cluster__name")
    )
    return page_of_query(versions.annotate(name=F("cluster__name")), ["-id"], paging).map(
        lambda each: ConfigurationRow(
            each.name, each.changed_after, each.seen_at, each.configuration
        )
    )
