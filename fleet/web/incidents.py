from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.queries.clusters import cluster_choices
from fleet.queries.events import EventFilter, list_events
from fleet.queries.incidents import AROUND, IncidentFilter, get_incident, list_incidents
from fleet.queries.operations import OperationFilter, list_operations
from fleet.queries.outages import OutageFilter, list_outages
from fleet.queries.paging import Paging
from fleet.web.pages import filter_of, page, paging_of


@page
def incidents(request: HttpRequest) -> HttpResponse:
    matching = filter_of(request, IncidentFilter)
    context = {
        "matching": matching,
        "incidents": list_incidents(matching, timezone.now(), paging_of(request)),
        "clusters": cluster_choices(),
    }
    return render(request, "investigation/incidents.html", context)


@page
def incident(request: HttpRequest, pk: int) -> HttpResponse:
    now = timezone.now()
    row = get_incident(pk, now)
    outages = OutageFilter(cluster=row.cluster, incident=pk)
    around = EventFilter(cluster=row.cluster, start=row.start - AROUND, end=row.last_start + AROUND)
    first = list_outages(outages, now, Paging(1)).rows
    during = OperationFilter(
        cluster=row.cluster,
        start=min((each.started_after or row.start for each in first), default=row.start),
        end=row.last_start + timedelta(milliseconds=1),
    )
    context = {
        "incident": row,
        "outage_filter": outages,
        "outages": list_outages(outages, now, paging_of(request)),
        "during": during,
        "operations": list_operations(during, now, Paging()),
        "around": around,
        "events": list_events(around, now, Paging(20)),
    }
    return render(request, "investigation/incident.html", context)
