from collections.abc import Iterator
from datetime import timedelta

from fleet.alerts.situation import Finding, Situation
from fleet.domain.feeds import FeedKind
from fleet.domain.names import short_name
from fleet.domain.operations import OperationState
from fleet.domain.wording import clipped, duration
from fleet.queries.operations import OperationRow
from fleet.queries.step_times import step_paces
from fleet.store.models import Rule


def failed(rule: Rule, situation: Situation) -> Iterator[Finding]:
    """For a day, or until a later operation on the same cluster succeeds."""
    yield from situation.unseen(rule, FeedKind.DIRECTOR_OPERATIONS, FeedKind.TRAINING_OPERATIONS)
    mended = set()
    for operation in situation.operations:
        if operation.state is OperationState.SUCCEEDED and operation.target:
            mended.add(operation.target)
        elif (
            operation.state is OperationState.FAILED
            and operation.target not in mended
            and situation.is_news(operation.name, operation.ended_at or operation.created_at)
        ):
            yield _finding(operation, f"failed: {clipped(operation.error, 300)}")


def too_long(rule: Rule, situation: Situation) -> Iterator[Finding]:
    for operation in _running(situation):
        if situation.now - operation.created_at >= timedelta(minutes=rule.threshold):
            yield _finding(operation, f"has been running for over {rule.threshold:g} min")


def step_stuck(rule: Rule, situation: Situation) -> Iterator[Finding]:
    for operation in _running(situation):
        for pace in step_paces(operation):
            if pace.is_stuck(rule.threshold):
                typical = duration(timedelta(seconds=pace.usual_seconds or 0))
                usual = f"but usually takes at most {typical} ({pace.samples} earlier runs)"
                elapsed = duration(timedelta(seconds=pace.elapsed_seconds))
                yield _finding(operation, f"has been at “{pace.title}” for {elapsed}, {usual}")
                break


def _running(situation: Situation) -> list[OperationRow]:
    return [each for each in situation.operations if each.state is OperationState.RUNNING]


def _finding(operation: OperationRow, news: str) -> Finding:
    target = short_name(operation.target) or f"a training cluster in {operation.project}"
    title = f"{(operation.verb or 'operation').capitalize()} {operation.short_id} of {target}"
    return Finding(operation.name, None if operation.stale else f"{title} {news}", operation.target)
