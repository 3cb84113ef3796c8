"""Writes changed nodes, with the spans and outages that they end and begin."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import F, QuerySet
from msgspec.structs import astuple, replace

from fleet.domain.incidents import INCIDENT_GAP
from fleet.domain.status import OUT, likely_cause
from fleet.ingest.history import CountKey, Instant, recount
from fleet.ingest.node_rows import WRITTEN_COLUMNS, NodeRow
from fleet.store.bulk import batches, write_rows
from fleet.store.models import Burst, Cluster, Node, Outage, Span
from fleet.store.pulses import evaluate_soon

Change = tuple[NodeRow | None, NodeRow]
"""A node's row before, if it was present, and after."""

_SPAN_COLUMNS = (
    *("node_id", "group_id", "status", "reason", "since"),
    *("start", "watch_start", "end", "watch_end"),
)
_OUTAGE_COLUMNS = (
    *("node_id", "cluster_id", "group_id", "reason", "cause", "instance", "sub_block", "host"),
    *("started_after", "start", "watch_start", "witnessed"),
)


def departure(row: NodeRow, now: Instant) -> Change:
    gone = replace(row, fingerprint=None, left=now.time, disagreement="", disagreement_since=None)
    return row, gone


def write_changes(cluster: Cluster, changes: Sequence[Change], now: Instant) -> None:
    write_rows(Node, WRITTEN_COLUMNS, [astuple(new)[:-1] for _, new in changes if not new.id])
    known = [astuple(new) for _, new in changes if new.id]
    write_rows(Node, (*WRITTEN_COLUMNS, "id"), known, key=["id"])
    spans = [
        (
            *(old.id, old.group_id, old.status, old.reason, old.since),
            *(old.start, old.watch_start, now.time, now.watch_time),
        )
        for old, new in changes
        if old and old.start < now.time and now.time in (new.start, new.left)
    ]
    write_rows(Span, _SPAN_COLUMNS, spans)
    recovered = [old.id for old, new in changes if old and _out(old) and not _out(new)]
    _end_outages(cluster, recovered, now)
    _begin_outages(cluster, [new for old, new in changes if _out(new) and not _out(old)], now)
    _explain_outages([new for old, new in changes if old and _out(old) and not old.reason])

    counts: Counter[CountKey] = Counter(new.count_key for _, new in changes if new.left is None)
    counts.subtract(old.count_key for old, _ in changes if old)
    recount(cluster, counts, now.time)
    if any(_out(old) != _out(new) for old, new in changes):
        evaluate_soon()


def _out(row: NodeRow | None) -> bool:
    return row is not None and row.left is None and row.status in OUT


def _end_outages(cluster: Cluster, node_ids: list[int], now: Instant) -> None:
    for batch in batches(node_ids):
        outages = Outage.objects.filter(node__in=batch, end=None)
        if now.time == now.previous:
            _erase_outages(cluster, outages.filter(start=now.time), now)
        outages.update(ended_after=now.previous, end=now.time, watch_end=now.watch_time)


def _erase_outages(cluster: Cluster, outages: QuerySet[Outage], now: Instant) -> None:
    """An outage that ends at the instant when it began never was, so it makes no incident."""
    if witnessed := outages.filter(witnessed=True).count():
        burst = Burst.objects.filter(cluster=cluster, last_start=now.time)
        burst.update(outages=F("outages") - witnessed)
    outages.delete()


def _begin_outages(cluster: Cluster, rows: list[NodeRow], now: Instant) -> None:
    new_ids: dict[str, int] = {}
    for names in batches([row.name for row in rows if not row.id]):
        new_ids.update(cluster.nodes.filter(name__in=names).values_list("name", "id"))
    outages = [
        (
            *(row.id or new_ids[row.name], cluster.pk, row.group_id),
            *(row.reason, likely_cause(row.reason).value, row.instance, row.sub_block, row.host),
            *(now.previous, now.time, now.watch_time, now.follows_closely),
        )
        # Outages that begin together are listed by id.
        for row in sorted(rows, key=lambda row: row.sort_key)
    ]
    write_rows(Outage, _OUTAGE_COLUMNS, outages)
    if outages and now.follows_closely:
        ongoing = Burst.objects.filter(cluster=cluster, last_start__gte=now.time - INCIDENT_GAP)
        if not ongoing.update(last_start=now.time, outages=F("outages") + len(outages)):
            Burst.objects.create(
                cluster=cluster, start=now.time, last_start=now.time, outages=len(outages)
            )


def _explain_outages(rows: list[NodeRow]) -> None:
    """An outage keeps the first reason given, which often comes a poll after the failure."""
    by_reason: dict[str, list[int]] = {}
    for row in rows:
        if _out(row) and row.reason:
            by_reason.setdefault(row.reason, []).append(row.id)
    for reason, node_ids in by_reason.items():
        for batch in batches(node_ids):
            unexplained = Outage.objects.filter(node__in=batch, end=None, reason="")
            unexplained.update(reason=reason, cause=likely_cause(reason))
