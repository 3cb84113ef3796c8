from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from fleet.actions.sources import SourceInput, poll_now, remove_source, set_paused, watch_project
from fleet.auth.requests import actor_of
from fleet.domain.feeds import Api, FeedKind, Health
from fleet.queries.paging import Paging
from fleet.queries.sources import (
    FeedFilter,
    SourceFilter,
    get_source,
    list_feeds,
    list_sources,
    troubles,
)
from fleet.web.pages import button, filter_of, form, page, paging_of, posted


@page
def sources(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    context = {
        "page": list_sources(SourceFilter(), now, paging_of(request)),
        "apis": list(Api),
        "troubles": troubles(now),
    }
    return render(request, "sources/list.html", context)


@page
def source(request: HttpRequest, project: str) -> HttpResponse:
    found, now = get_source(project), timezone.now()
    matching = filter_of(request, FeedFilter).model_copy(update={"project": found.project})
    feeds = list_feeds(matching, now, Paging(500, paging_of(request).cursor))
    ranks = list(Health)
    context = {
        "source": list_sources(SourceFilter(project=found.project), now, Paging(1)).rows[0],
        "matching": matching,
        "page": feeds,
        "feeds": sorted(feeds.rows, key=lambda feed: (ranks.index(feed.health), not feed.items)),
        "troubles": troubles(now, *FeedKind, project=found.project),
    }
    return render(request, "sources/source.html", context)


@form(watch_project, "sources/add.html")
def add(request: HttpRequest) -> HttpResponse:
    given = SourceInput.parse({"locations": [], **posted(request)})
    watched = watch_project(actor_of(request), given)
    messages.success(request, f"Watching {watched.project}. The first poll starts now.")
    return redirect("source", watched.project)


@button(poll_now)
def poll(request: HttpRequest, project: str) -> str:
    poll_now(actor_of(request), project)
    return f"Polling {project} now."


@button(set_paused)
def pause(request: HttpRequest, project: str) -> str:
    paused = request.POST.get("paused") == "true"
    set_paused(actor_of(request), project, paused=paused)
    return f"{'Paused' if paused else 'Resumed'} {project}."


@button(remove_source)
def remove(request: HttpRequest, project: str) -> str:
    remove_source(actor_of(request), project)
    return f"Removed {project}. Its history is kept."
