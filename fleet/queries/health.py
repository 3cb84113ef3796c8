"""Whether Fleet itself is working."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Min

from fleet.store.models import Cluster
from fleet.store.pulses import TICK, last_turn

WORKER_SILENCE = timedelta(seconds=30)


@dataclass(frozen=True)
class Vitals:
    worker_seen_at: datetime | None
    worker_alive: bool
    oldest_listing: datetime | None


def vitals(now: datetime) -> Vitals:
    seen = last_turn(TICK)
    live = Cluster.objects.filter(ended_at=None, source__paused=False)
    return Vitals(
        worker_seen_at=seen,
        worker_alive=seen is not None and abs(now - seen) < WORKER_SILENCE,
        oldest_listing=live.aggregate(oldest=Min("observed_at"))["oldest"],
    )
