"""The outage ledger: the evidence for a support case."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Least

from fleet.domain.names import natural_key
from fleet.domain.status import Cause, likely_cause
from fleet.domain.time import HOUR, from_ms, from_optional_ms, overlap
from fleet.queries.filters import AnyCase, RowId, Several, Text, contains, id_contains
from fleet.queries.history import bounds
from fleet.queries.nodes import plain_number
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.queries.periods import ReportWindow
from fleet.queries.selection import GroupFilter, Selection, select
from fleet.store.models import Burst, Gap, NodeGroup, Outage


class OutageFilter(GroupFilter, ReportWindow):
    node: Text = ""
    cause: Annotated[tuple[Cause, ...], Several] = ()
    q: Text = ""
    incident: RowId | None = None
    sort: Annotated[Literal["start", "-start"], AnyCase] = "start"


@dataclass(slots=True)
class OutageRow:
    """It began between `started_after` and `start`, and ended between `ended_after` and `end`."""

    node: str
    node_id: int
    cluster: str
    nodeset: str
    zone: str
    machine_type: str
    gpus: float
    vm: str
    sub_block: str
    host: str
    started_after: datetime | None
    start: datetime
    ended_after: datetime | None
    end: datetime | None
    hours: float
    """All the time for which it was seen to be out, so far."""
    hours_in_window: float
    reason: str
    cause: Cause


class Spell(NamedTuple):
    """An outage at its leanest, for code that reads thousands of them."""

    cluster: int
    group: NodeGroup
    node: str
    start: int
    end: int | None
    witnessed: bool
    reason: str
    cause: str


_COLUMNS = (
    *("start", "id", "node__name", "node_id", "group_id", "instance", "sub_block", "host"),
    *("started_after", "ended_after", "end", "watch_start", "watch_end", "reason", "cause"),
)


def outages_during(selection: Selection, start: int, end: int) -> QuerySet[Outage]:
    if start >= end:
        return Outage.objects.none()
    outages = Outage.objects.filter(selection.holds(), start__lt=end)
    if start <= selection.history[0]:
        return outages
    # One from before the window counts only if some of it within the window was observed.
    stale = [pk for pk in selection.stale if (selection.clusters[pk].history_end or 0) <= start]
    hiding = Gap.objects.filter(
        cluster=OuterRef("cluster"),
        start__lte=start,
        end__gte=Least(Coalesce(OuterRef("end"), end), end),
    )
    seen = Q(start__gte=start) | (~Q(cluster__in=stale) & ~Exists(hiding))
    return outages.filter(Q(end__gt=start) | Q(end=None), seen)


def spells(selection: Selection, since: int) -> list[Spell]:
    """The outages that are open, with their nodes' present reasons, or that ended after `since`."""
    outages = Outage.objects.filter(selection.holds())
    columns = ("cluster", "group", "node__name", "start", "end", "witnessed")
    return [
        Spell(
            cluster,
            selection.groups[group],
            node,
            start,
            end,
            witnessed,
            reason,
            likely_cause(reason),
        )
        for rows in (
            outages.filter(end=None).values_list(*columns, "node__reason"),
            outages.filter(end__gt=since).values_list(*columns, "reason"),
        )
        for cluster, group, node, start, end, witnessed, reason in rows
    ]


def list_outages(matching: OutageFilter, now: datetime, paging: Paging) -> Page[OutageRow]:
    selection = select(matching, now)
    window = matching.window(now)
    start, end = bounds(window, selection)
    # With no end given, an outage that the latest listing began counts even at that very instant.
    outages = outages_during(selection, start, end + (window.end is None))
    outages = outages.filter(
        contains(matching.q, "reason", "node__name", "host") | id_contains(matching.q, "instance")
    )
    if matching.node:
        outages = outages.filter(
            node__name__iexact=matching.node, node__sort_key=natural_key(matching.node)
        )
    if matching.cause:
        outages = outages.filter(cause__in=matching.cause)
    if matching.incident:
        burst = Burst.objects.filter(pk=matching.incident).first()
        outages = outages.filter(of_burst(burst)) if burst else outages.none()
    order = ["start", "id"] if matching.sort == "start" else ["-start", "-id"]
    page = page_of_query(outages.values_list(*_COLUMNS), order, paging, lambda row: row[:2])
    return Page(_rows(selection, page.rows, start, end), page.next)


def of_burst(burst: Burst) -> Q:
    return Q(cluster=burst.cluster_id, witnessed=True, start__range=(burst.start, burst.last_start))


def outage_rows(
    selection: Selection, outages: QuerySet[Outage], start: int, end: int
) -> list[OutageRow]:
    return _rows(
        selection, list(outages.order_by("start", "id").values_list(*_COLUMNS)), start, end
    )


def _rows(selection: Selection, found: list[Any], start: int, end: int) -> list[OutageRow]:
    lows, highs, nows = map(selection.watch_times, (start, end, selection.history[1]))
    groups = {
        pk: (
            group.cluster_id,
            selection.cluster_of(pk).name,
            group.nodeset,
            group.zone,
            group.machine_type,
            plain_number(group.gpus),
        )
        for pk, group in selection.groups.items()
    }
    rows = []
    for began, _, node, node_id, group, vm, sub_block, host, *rest in found:
        started_after, ended_after, ended, watch_start, watch_end, reason, cause = rest
        pk, cluster, nodeset, zone, machine_type, gpus = groups[group]
        watch_end = nows[pk] if watch_end is None else watch_end
        rows.append(
            OutageRow(
                node=node,
                node_id=node_id,
                cluster=cluster,
                nodeset=nodeset,
                zone=zone,
                machine_type=machine_type,
                gpus=gpus,
                vm=vm,
                sub_block=sub_block,
                host=host,
                started_after=from_optional_ms(started_after),
                start=from_ms(began),
                ended_after=from_optional_ms(ended_after),
                end=from_optional_ms(ended),
                hours=(watch_end - watch_start) / HOUR,
                hours_in_window=overlap(watch_start, watch_end, lows[pk], highs[pk]) / HOUR,
                reason=reason,
                cause=cause,
            )
        )
    return rows
