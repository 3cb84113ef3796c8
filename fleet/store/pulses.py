"""Recurring duties, each taken up by just one of the workers that ask."""

from datetime import datetime, timedelta
from enum import StrEnum

from django.db import transaction
from django.utils import timezone

from fleet.store.models import Pulse

# Long enough for the polls of one round to land, so that their alerts share a message.
_GATHER = timedelta(seconds=1.5)


class Duty(StrEnum):
    TICK = "tick"
    RESUME = "resume"
    """The first tick after a silence."""
    EVALUATE = "evaluate"
    EVALUATED = "evaluated"
    HEARTBEAT = "heartbeat"
    PRUNE = "prune"
    INSTALL_DEFAULTS = "install defaults"


def take_turn(duty: Duty, every: timedelta, now: datetime) -> bool:
    turn = {"started_at": now, "due_at": now + every}
    pulse, created = Pulse.objects.get_or_create(duty=duty, defaults=turn)
    clock_stepped_back = pulse.started_at - now > every
    if created or (now < pulse.due_at and not clock_stepped_back):
        return created
    return bool(Pulse.objects.filter(duty=duty, started_at=pulse.started_at).update(**turn))


def record_turn(duty: Duty, now: datetime) -> None:
    Pulse.objects.update_or_create(duty=duty, defaults={"started_at": now, "due_at": now})


def last_turn(duty: Duty) -> datetime | None:
    return Pulse.objects.filter(duty=duty).values_list("started_at", flat=True).first()


def bring_forward(duty: Duty, to: datetime) -> None:
    Pulse.objects.filter(duty=duty, due_at__gt=to).update(due_at=to)


def evaluate_soon() -> None:
    """Something that alerts depend on is changing. If this is lost, the next round catches up."""
    transaction.on_commit(lambda: bring_forward(Duty.EVALUATE, timezone.now() + _GATHER))
