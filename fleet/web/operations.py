from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.charts.timelines import Axis, step_bar
from fleet.domain.feeds import FeedKind
from fleet.domain.operations import OperationState
from fleet.domain.tally import Tally
from fleet.queries.clusters import cluster_choices
from fleet.queries.effects import effect_of
from fleet.queries.incidents import AROUND, IncidentFilter, list_incidents
from fleet.queries.operations import OperationFilter, get_operation, list_operations
from fleet.queries.paging import Paging
from fleet.queries.sources import troubles
from fleet.queries.step_times import step_paces
from fleet.web.pages import filter_of, page, paging_of


@page
def operations(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, OperationFilter), timezone.now()
    context = {
        "matching": matching,
        "page": list_operations(matching, now, paging_of(request)),
        "clusters": cluster_choices(),
        "states": list(OperationState),
        "troubles": troubles(now, FeedKind.DIRECTOR_OPERATIONS, FeedKind.TRAINING_OPERATIONS),
    }
    return render(request, "operations/list.html", context)


@page
def operation(request: HttpRequest, pk: int) -> HttpResponse:
    now = timezone.now()
    row = get_operation(pk, now)
    running = row.state is OperationState.RUNNING
    axis = Axis(row.created_at, row.ended_at or (now if running else row.last_running_at or now))
    effect = effect_of(row, now)
    moments = (
        ("Before", row.created_at, effect.nodes_before),
        ("After" if row.ended_at else "Now", row.ended_at, effect.nodes_after),
    )
    during = IncidentFilter(
        cluster=row.target, start=axis.start, end=max(axis.start, axis.end) + AROUND
    )
    context = {
        "operation": row,
        "paces": step_paces(row),
        "effect": effect,
        "health": [(label, at, Tally(counts.values())) for label, at, counts in moments if counts],
        "during": during,
        "incidents": list_incidents(during, now, Paging(5)) if row.target else None,
        "axis": axis,
        "bars": [step_bar(step, axis, row.last_running_at) for step in row.steps],
    }
    return render(request, "operations/operation.html", context)
