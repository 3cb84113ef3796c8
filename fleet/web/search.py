from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from fleet.domain.errors import UserError
from fleet.domain.names import short_name
from fleet.queries.paging import Paging
from fleet.queries.search import Hit, SearchFilter, search
from fleet.web.links import cluster_link, link
from fleet.web.pages import filter_of, page


@page
def find(request: HttpRequest) -> HttpResponse:
    """A list under the search box while typing. Enter goes straight to a clear winner."""
    hits, problem, text = [], "", request.GET.get("q", "").strip()
    try:
        hits = search(filter_of(request, SearchFilter), timezone.now(), Paging()).rows
    except UserError as error:
        problem = str(error)
    context = {"text": text, "problem": problem, "hits": [(hit, _address(hit)) for hit in hits]}
    if "HX-Request" in request.headers:
        return render(request, "search/hits.html", context)
    exact = [hit for hit in hits if text.lower() in (hit.title.lower(), hit.name.lower())]
    if len(exact or hits) == 1:
        return redirect(_address((exact or hits)[0]))
    return render(request, "search/page.html", context, status=400 if problem else 200)


def _address(hit: Hit) -> str:
    match hit.kind:
        case "hostlist":
            return link("nodes", q=hit.name)
        case "cluster":
            return cluster_link(hit.name)
        case "job":
            return link("jobs", q=short_name(hit.name))
    return reverse(hit.kind, args=[hit.id])
