"""How long a kind of step has taken before in a project, to judge one that is running."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from statistics import median_high

from fleet.domain.operations import OperationState
from fleet.queries.operations import OperationFilter, OperationRow, list_operations
from fleet.queries.paging import Page, Paging
from fleet.store.models import Operation

STUCK_FACTOR = 3
ENOUGH_SAMPLES = 3
_RECENT_OPERATIONS = 200


@dataclass(slots=True)
class StepPace:
    """Sets the least that the step has taken against the most that earlier ones took."""

    operation: str
    kind: str
    title: str
    elapsed_seconds: float
    usual_seconds: float | None
    longest_seconds: float | None
    samples: int
    stuck: bool = False

    def is_stuck(self, factor: float) -> bool:
        limit = max(factor * (self.usual_seconds or 0), self.longest_seconds or 0)
        return self.samples >= ENOUGH_SAMPLES and self.elapsed_seconds > limit


def step_paces(operation: OperationRow) -> list[StepPace]:
    if operation.state is not OperationState.RUNNING or not operation.current_steps:
        return []
    earlier = Operation.objects.filter(
        source__project=operation.project, state=OperationState.SUCCEEDED
    )
    at_most = defaultdict(list)
    for each in earlier.order_by("-created_at").only("steps")[:_RECENT_OPERATIONS]:
        for step in each.timed_steps:
            if step.started_after and step.finished_by:
                at_most[step.kind].append((step.finished_by - step.started_after).total_seconds())
    paces = []
    for step in operation.current_steps:
        seen, times = operation.last_running_at, at_most[step.kind]
        elapsed = (
            max(0, (seen - step.started_by).total_seconds()) if seen and step.started_by else 0
        )
        usual = median_high(times) if times else None
        pace = StepPace(
            operation.name,
            step.kind,
            step.title,
            elapsed,
            usual,
            max(times, default=None),
            len(times),
        )
        pace.stuck = pace.is_stuck(STUCK_FACTOR)
        paces.append(pace)
    return paces


def list_step_paces(matching: OperationFilter, now: datetime, paging: Paging) -> Page[StepPace]:
    running = matching.model_copy(update={"state": (OperationState.RUNNING,)})
    page = list_operations(running, now, paging)
    return Page([pace for operation in page.rows for pace in step_paces(operation)], page.next)
