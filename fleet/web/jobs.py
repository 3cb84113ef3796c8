from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.domain.feeds import FeedKind
from fleet.domain.jobs import JOB_STATES
from fleet.queries.jobs import OPEN, JobFilter, list_jobs
from fleet.queries.sources import troubles, watched_projects
from fleet.web.pages import filter_of, page, paging_of


@page
def jobs(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, JobFilter), timezone.now()
    context = {
        "matching": matching,
        "jobs": list_jobs(matching, now, paging_of(request)),
        "states": [OPEN, *JOB_STATES],
        "projects": watched_projects(),
        "troubles": troubles(
            now, FeedKind.JOBS, FeedKind.LUSTRE_INSTANCES, project=matching.project
        ),
    }
    return render(request, "jobs/list.html", context)
