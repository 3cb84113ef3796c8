"""Retention. It counts from when a thing was last seen, and never touches what is still open."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Max, QuerySet

from fleet.domain.alerting import DeliveryState
from fleet.domain.time import DAY, ROLLUP_WIDTHS, from_ms
from fleet.queries.retention import detail_horizon, kept_since
from fleet.store import models

EVERY = timedelta(hours=6)
BATCH = 1000

_EVENTS_STILL_LISTED = 100


def prune(now: datetime) -> Iterator[int]:
    """Deletes a small batch at each step, so that polls never wait long, and yields its size."""
    horizon = detail_horizon(now)
    for group in models.NodeGroup.objects.values_list("pk", flat=True):
        for width in ROLLUP_WIDTHS:
            if width < DAY:
                old = models.Rollup.objects.filter(group=group, width=width)
                yield from _by_range(old, "start", kept_since(width, now), BATCH * width)
    old_clusters = list(models.Cluster.objects.filter(history_start__lt=horizon))
    if old_clusters and not models.Pruning.objects.filter(before__gte=horizon).exists():
        # First, so that no question is answered from detail that is half gone.
        models.Pruning.objects.update_or_create(pk=1, defaults={"before": horizon})
    for cluster in old_clusters:
        yield from _history(cluster, horizon)
    for rows in _records(from_ms(horizon), now):
        yield from _by_id(rows)
    _refresh_statistics()


def _history(cluster: models.Cluster, horizon: int) -> Iterator[int]:
    """Outages and gaps stay: they are few, and daily totals need them."""
    nodes = list(cluster.nodes.values_list("pk", flat=True))
    for first in range(0, len(nodes), BATCH // 10):
        own = models.Span.objects.filter(node__in=nodes[first : first + BATCH // 10])
        yield own.filter(end__lte=horizon).delete()[0]
    censuses = models.Census.objects.filter(cluster=cluster)
    in_force = censuses.filter(time__lte=horizon).aggregate(time=Max("time"))["time"]
    yield from _by_range(censuses, "time", in_force or 0, DAY)
    yield from _by_id(cluster.nodes.filter(left__lte=horizon, outages=None))


def _records(before: datetime, now: datetime) -> Iterator[QuerySet[Any]]:
    for model in (models.Operation, models.Export, models.Lustre):
        yield model._default_manager.filter(gone_at__lt=before)
    yield models.Job.objects.filter(ended_at__lt=before)
    yield models.ExportWatch.objects.filter(end__lt=before)
    yield models.Alert.objects.filter(resolved_at__lt=before)
    yield models.Silence.objects.filter(ends_at__lt=before, maintenance=False)
    yield models.Delivery.objects.filter(created_at__lt=before).exclude(state=DeliveryState.PENDING)
    yield models.AuditEntry.objects.filter(time__lt=before)
    yield models.SignInFailure.objects.filter(time__lt=now - timedelta(days=1))
    yield Session.objects.filter(expire_date__lt=now)
    old_events = models.Event.objects.filter(time__lt=before)
    for cluster in models.Cluster.objects.filter(pk__in=old_events.values("cluster")):
        latest = cluster.events.order_by("-time")[: 0 if cluster.ended_at else _EVENTS_STILL_LISTED]
        yield old_events.filter(cluster=cluster).exclude(pk__in=[event.pk for event in latest])


def _by_id(rows: QuerySet[Any]) -> Iterator[int]:
    while batch := list(rows.values_list("pk", flat=True)[:BATCH]):
        yield rows.filter(pk__in=batch).delete()[0]


def _by_range(rows: QuerySet[Any], column: str, before: int, step: int) -> Iterator[int]:
    old = rows.filter(**{f"{column}__lt": before})
    while (oldest := old.order_by(column).values_list(column, flat=True).first()) is not None:
        yield old.filter(**{f"{column}__lt": oldest + step}).delete()[0]


def _refresh_statistics() -> None:
    """Postgres does this by itself. Without them, SQLite can pick a poor index."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA analysis_limit=1000")
            cursor.execute("ANALYZE")
