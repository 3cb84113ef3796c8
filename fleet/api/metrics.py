"""/metrics for Prometheus. Labels name clusters and instances, never nodes, jobs or reasons."""

from collections.abc import Iterator
from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from fleet.domain.backups import BackupState
from fleet.domain.names import name_part, short_name
from fleet.domain.operations import OperationState
from fleet.queries.clusters import ClusterListFilter, list_clusters
from fleet.queries.health import vitals
from fleet.queries.ledger import Ledger
from fleet.queries.operations import count_operations
from fleet.queries.paging import every_row
from fleet.queries.sources import SourceFilter, list_sources
from fleet.store.snapshot import snapshot


class _Fleet(Collector):
    def collect(self) -> Iterator[Gauge]:
        now = timezone.now()
        for family in (_nodes, _operations, _backups, _polling):
            yield from family(now)


@require_safe
@snapshot()
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(generate_latest(_Fleet()), CONTENT_TYPE_PLAIN_0_0_4)


def _nodes(now: datetime) -> Iterator[Gauge]:
    labels = ["project", "location", "cluster", "kind"]
    nodes = Gauge(
        "fleet_nodes", "Nodes by status. Stale ones are unknown.", labels=[*labels, "status"]
    )
    age = Gauge(
        "fleet_data_age_seconds", "Time since the last complete node listing.", labels=labels
    )
    for row in every_row(list_clusters, ClusterListFilter(), now):
        cluster = [row.project, row.location, row.cluster_id, row.kind]
        for status, count in row.counts.items():
            nodes.add_metric([*cluster, status], count)
        if row.observed_at:
            age.add_metric(cluster, (now - row.observed_at).total_seconds())
    yield from (nodes, age)


def _operations(now: datetime) -> Iterator[Gauge]:
    gauge = Gauge("fleet_operations", "Stored operations by state.", labels=["project", "state"])
    for project, counts in count_operations().items():
        for state in OperationState:
            gauge.add_metric([project, state], counts[state])
    yield gauge


def _backups(now: datetime) -> Iterator[Gauge]:
    rows = Ledger(now).rows()
    states = Gauge("fleet_backups", "Backups by state.", labels=["state"])
    for state in BackupState:
        states.add_metric([state], sum(row.state == state for row in rows))
    labels = ["project", "location", "lustre"]
    age = Gauge("fleet_backup_age_seconds", "Time since the last good export began.", labels=labels)
    good = sorted(
        (row.last_good_export, row.lustre) for row in rows if row.last_good_export and row.lustre
    )
    for name, started in {name: started for started, name in good}.items():
        instance = [name_part(name, "projects"), name_part(name, "locations"), short_name(name)]
        age.add_metric(instance, (now - started).total_seconds())
    yield from (states, age)


def _polling(now: datetime) -> Iterator[Gauge]:
    feeds = Gauge("fleet_feeds", "Feeds by health.", labels=["project", "health"])
    for source in every_row(list_sources, SourceFilter(), now):
        for health, count in source.feeds.items():
            feeds.add_metric([source.project, health], count)
    yield feeds
    yield Gauge(
        "fleet_worker_up", "Whether a worker was heard from lately.", vitals(now).worker_alive
    )
