from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.queries.clusters import cluster_choices
from fleet.queries.events import EventFilter, list_events
from fleet.web.pages import filter_of, page, paging_of


@page
def events(request: HttpRequest) -> HttpResponse:
    matching = filter_of(request, EventFilter)
    context = {
        "matching": matching,
        "events": list_events(matching, timezone.now(), paging_of(request)),
        "clusters": cluster_choices(),
    }
    return render(request, "events/list.html", context)
