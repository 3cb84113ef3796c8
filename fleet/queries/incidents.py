"""Outages that began together in a cluster, with what they share and what went on meanwhile."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import reduce
from operator import or_

from fleet.domain import hostlist, reasons
from fleet.domain.incidents import INCIDENT_GAP, INCIDENT_SIZE
from fleet.domain.time import from_ms, to_ms
from fleet.queries.filters import ClusterFilter, Window
from fleet.queries.lookups import found
from fleet.queries.operations import overlapping
from fleet.queries.outages import of_burst, outage_rows
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.queries.selection import GroupFilter, Selection, select
from fleet.store.models import Burst, Event, Operation, Outage

AROUND = timedelta(milliseconds=INCIDENT_GAP)
_MOST_AT_ONCE = 200


class IncidentFilter(ClusterFilter, Window):
    pass


@dataclass(slots=True)
class IncidentRow:
    id: int
    cluster: str
    start: datetime
    last_start: datetime
    end: datetime | None
    """When the last of its nodes came back."""
    outages: int
    still_out: int
    stale: bool
    """Its cluster is stale, so `still_out` is as last seen."""
    gpu_hours: float
    hostlist: str
    reason: str | None
    """This and the next three are what most of its outages share, if anything."""
    nodeset: str | None
    zone: str | None
    sub_block: str | None
    operations: dict[str, int]
    """The name and the id of each that ran while the outages began. It need not be their cause."""
    events: int


def list_incidents(matching: IncidentFilter, now: datetime, paging: Paging) -> Page[IncidentRow]:
    """Newest first. A window matches the incidents with outages that began within it."""
    selection = select(GroupFilter(**matching.model_dump(exclude={"start", "end"})), now)
    bursts = Burst.objects.filter(selection.holds(), outages__gte=INCIDENT_SIZE)
    if matching.start:
        bursts = bursts.filter(last_start__gte=to_ms(matching.start))
    if matching.end:
        bursts = bursts.filter(start__lt=to_ms(matching.end))
    page = page_of_query(
        bursts, ["-start", "-id"], Paging(min(paging.limit, _MOST_AT_ONCE), paging.cursor)
    )
    return Page(_rows(selection, page.rows), page.next)


def get_incident(pk: int, now: datetime) -> IncidentRow:
    burst = found(Burst.objects.filter(pk=pk, outages__gte=INCIDENT_SIZE), "incident")
    return _rows(select(GroupFilter(cluster=burst.cluster.name), now), [burst])[0]


def _rows(selection: Selection, bursts: list[Burst]) -> list[IncidentRow]:
    if not bursts:
        return []
    outages = Outage.objects.filter(reduce(or_, map(of_burst, bursts)))
    by_cluster = defaultdict(list)
    earliest = from_ms(min(burst.start for burst in bursts)) - AROUND
    for outage in outage_rows(selection, outages, *selection.history):
        by_cluster[outage.cluster].append(outage)
        earliest = min(earliest, outage.started_after or earliest)
    latest = from_ms(max(burst.last_start for burst in bursts)) + AROUND
    clusters = {burst.cluster_id: selection.clusters[burst.cluster_id].name for burst in bursts}
    operations = list(
        overlapping(Operation.objects.filter(target__in=clusters.values()), earliest, latest).defer(
            "steps"
        )
    )
    events = list(
        Event.objects.filter(cluster__in=clusters, time__range=(earliest, latest)).values_list(
            "cluster", "time"
        )
    )

    def row(burst: Burst) -> IncidentRow:
        cluster, start, last = (
            clusters[burst.cluster_id],
            from_ms(burst.start),
            from_ms(burst.last_start),
        )
        own = [outage for outage in by_cluster[cluster] if start <= outage.start <= last]
        ends = [outage.end for outage in own if outage.end]
        reason, giving = reasons.commonest(Counter(outage.reason for outage in own) or {"": 0})
        since = min((outage.started_after or start for outage in own), default=start)
        return IncidentRow(
            id=burst.pk,
            cluster=cluster,
            start=start,
            last_start=last,
            end=max(ends, default=last) if len(ends) == len(own) else None,
            outages=len(own),
            still_out=len(own) - len(ends),
            stale=len(own) > len(ends) and burst.cluster_id in selection.stale,
            gpu_hours=sum(outage.gpus * outage.hours for outage in own),
            hostlist=hostlist.fold(outage.node for outage in own),
            reason=reason if reason and 2 * giving > len(own) else None,
            nodeset=_shared([outage.nodeset for outage in own]),
            zone=_shared([outage.zone for outage in own]),
            sub_block=_shared([outage.sub_block for outage in own]),
            operations={
                each.name: each.pk
                for each in operations
                if each.target == cluster
                and each.created_at <= last
                and (each.ended_at or each.gone_at or last) >= since
            },
            events=sum(
                pk == burst.cluster_id and start - AROUND <= time <= last + AROUND
                for pk, time in events
            ),
        )

    return [row(burst) for burst in bursts]


def _shared(values: Sequence[str]) -> str | None:
    common = Counter(filter(None, values)).most_common(1)
    return next((value for value, count in common if 2 * count > len(values)), None)
