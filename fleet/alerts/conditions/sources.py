from collections.abc import Iterator
from datetime import timedelta

from fleet.alerts.situation import Finding, Situation
from fleet.domain.feeds import Health
from fleet.domain.wording import clipped
from fleet.queries.health import polling_resumed_at
from fleet.queries.sources import Trouble, troubles
from fleet.store.models import Rule

_CATCH_UP = timedelta(minutes=1)
_FIRST_TRIES = 3


def blind(rule: Rule, situation: Situation) -> Iterator[Finding]:
    """One finding for a project, however many of its feeds and clusters have gone dark."""
    resumed = polling_resumed_at()
    catching_up = resumed is not None and abs(situation.now - resumed) < _CATCH_UP
    by_project: dict[str, list[Trouble]] = {}
    for trouble in troubles(situation.now):
        by_project.setdefault(trouble.project, []).append(trouble)
    for project, amiss in by_project.items():
        lasting = [each for each in amiss if _has_lasted(each, situation, catching_up=catching_up)]
        summary = None
        if lasting:
            kinds = "; ".join(each.listings for each in lasting)
            why = clipped(lasting[0].cause, 300) or "they are not being polled"
            summary = f"Fleet cannot see {kinds} in {project}: {why}"
        yield Finding(f"projects/{project}", summary)


def _has_lasted(trouble: Trouble, situation: Situation, *, catching_up: bool) -> bool:
    if trouble.health is Health.STALE:
        return not catching_up
    overdue = trouble.stale_at is not None and trouble.stale_at < situation.now
    return overdue or trouble.failures >= _FIRST_TRIES
