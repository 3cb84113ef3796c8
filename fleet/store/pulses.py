from datetime import datetime, timedelta

from fleet.store.models import Pulse

TICK = "tick"


def take_turn(duty: str, every: timedelta, now: datetime) -> bool:
    """True for just one of the workers that ask, and at most once in `every`."""
    pulse, created = Pulse.objects.get_or_create(duty=duty, defaults={"started_at": now})
    if created or abs(now - pulse.started_at) < every:
        return created
    return bool(Pulse.objects.filter(duty=duty, started_at=pulse.started_at).update(started_at=now))


def last_turn(duty: str) -> datetime | None:
    return Pulse.objects.filter(duty=duty).values_list("started_at", flat=True).first()
