"""How far back each kind of history reaches."""

from datetime import datetime

from django.conf import settings

from fleet.domain.errors import UserError
from fleet.domain.time import DAY, MINUTE, floor_to, from_ms, to_ms
from fleet.store.models import Pruning

FINE_ROLLUP_DAYS = 8


def detail_horizon(now: datetime) -> int:
    days: int = settings.FLEET_RETENTION_DAYS
    return floor_to(to_ms(now) - days * DAY, DAY)


def kept_since(width: int, now: datetime) -> int:
    """The earliest bucket of this width that is sure to be there. Daily ones are kept for good."""
    if width == DAY:
        return 0
    if width <= 10 * MINUTE:
        return max(detail_horizon(now), floor_to(to_ms(now) - FINE_ROLLUP_DAYS * DAY, DAY))
    return detail_horizon(now)


def pruned_before() -> int:
    return Pruning.objects.values_list("before", flat=True).first() or 0


def is_pruned(time: int) -> bool:
    return time < pruned_before()


def require_detail(time: int) -> None:
    """Refuse a question that pruned detail would answer wrongly."""
    if time < (horizon := pruned_before()):
        raise UserError(
            f"Detail from before {from_ms(horizon):%Y-%m-%d} has been pruned. "
            "For earlier times, ask for totals over whole days in UTC."
        )
