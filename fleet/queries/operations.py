from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from django.db.models import Count, Q, QuerySet

from fleet.domain.feeds import Api, FeedKind
from fleet.domain.names import name_part
from fleet.domain.operations import OperationState, Step, StepState
from fleet.queries.filters import ClusterFilter, Filter, RowId, Several, Window
from fleet.queries.lookups import found
from fleet.queries.paging import Page, Paging, page_in_order, page_of_query
from fleet.queries.sources import Freshness, feed_freshness
from fleet.store.models import Operation

_FEEDS = {Api.DIRECTOR: FeedKind.DIRECTOR_OPERATIONS, Api.VERTEX: FeedKind.TRAINING_OPERATIONS}


class OperationFilter(ClusterFilter, Window):
    state: Annotated[tuple[OperationState, ...], Several] = ()


class OneOperation(Filter):
    operation: RowId


@dataclass(slots=True)
class OperationRow:
    id: int
    name: str
    project: str
    verb: str
    target: str
    state: OperationState
    error: str
    message: str
    created_at: datetime
    ended_at: datetime | None
    last_running_at: datetime | None
    """The latest listing that showed it running."""
    stale: bool
    """It was running when last seen, but that was long ago."""
    steps: list[Step]

    @property
    def steps_done(self) -> int:
        return sum(step.state == StepState.DONE for step in self.steps)

    @property
    def current_steps(self) -> list[Step]:
        """What it is doing, or where it stopped."""
        return [step for step in self.steps if step.state == StepState.IN_PROGRESS]

    @property
    def short_id(self) -> str:
        return self.name[-6:].strip("/-")


def list_operations(matching: OperationFilter, now: datetime, paging: Paging) -> Page[OperationRow]:
    """Newest first. A window matches the operations that were running at some time within it."""
    operations = Operation.objects.filter(matching.place(), matching.named("target"))
    if matching.state:
        operations = operations.filter(state__in=matching.state)
    page = page_of_query(
        overlapping(operations, matching.start, matching.end), ["-created_at", "-id"], paging
    )
    return Page(_rows(page.rows, now), page.next)


def overlapping(
    operations: QuerySet[Operation], start: datetime | None, end: datetime | None
) -> QuerySet[Operation]:
    if start:
        unfinished = Q(ended_at=None) & (Q(state=OperationState.RUNNING) | Q(gone_at__gte=start))
        operations = operations.filter(
            Q(ended_at__gte=start) | Q(created_at__gte=start) | unfinished
        )
    return operations.filter(created_at__lt=end) if end else operations


def count_operations() -> dict[str, Counter[str]]:
    """By project and state."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    watched = Operation.objects.filter(source__removed_at=None)
    for project, state, count in watched.values_list("source__project", "state").annotate(
        Count("pk")
    ):
        counts[project][state] = count
    return counts


def get_operation(pk: int, now: datetime) -> OperationRow:
    return _rows([found(Operation.objects.filter(pk=pk), "operation")], now)[0]


def list_steps(matching: OneOperation, now: datetime, paging: Paging) -> Page[Step]:
    return page_in_order(get_operation(matching.operation, now).steps, paging)


def _rows(operations: list[Operation], now: datetime) -> list[OperationRow]:
    feeds = feed_freshness(list(_FEEDS.values()), {each.source_id for each in operations}, now)
    rows = []
    for each in operations:
        running = each.state == OperationState.RUNNING
        feed = feeds.get((_FEEDS[Api(each.api)], each.source_id, each.location), Freshness())
        rows.append(
            OperationRow(
                id=each.pk,
                name=each.name,
                project=name_part(each.name, "projects"),
                verb=each.verb,
                target=each.target,
                state=OperationState(each.state),
                error=each.error,
                message=each.message,
                created_at=each.created_at,
                ended_at=each.ended_at,
                last_running_at=feed.observed_at if running else each.last_running_at,
                stale=running and feed.stale,
                steps=each.timed_steps,
            )
        )
    return rows
