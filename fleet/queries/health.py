"""Whether Fleet itself is working."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fleet.domain.time import is_stale
from fleet.store.models import Cluster, Feed
from fleet.store.pulses import Duty, last_turn

WORKER_SILENCE = timedelta(seconds=30)


@dataclass(frozen=True)
class Vitals:
    worker_seen_at: datetime | None
    worker_alive: bool
    oldest_listing: datetime | None
    stale_clusters: int


def vitals(now: datetime) -> Vitals:
    seen = last_turn(Duty.TICK)
    live = Cluster.objects.filter(ended_at=None, source__paused=False)
    listings = list(live.values_list("observed_at", "interval"))
    return Vitals(
        worker_seen_at=seen,
        worker_alive=seen is not None and abs(now - seen) < WORKER_SILENCE,
        oldest_listing=min((time for time, _ in listings if time), default=None),
        stale_clusters=sum(is_stale(*listing, now) for listing in listings),
    )


def polling_resumed_at() -> datetime | None:
    return last_turn(Duty.RESUME)


def is_working(now: datetime) -> bool:
    """Rules were evaluated lately, and some listing is current if any project is watched."""
    evaluated = last_turn(Duty.EVALUATED)
    feeds = Feed.objects.filter(source__paused=False)
    polling = feeds.filter(stale_at__gt=now, failures=0).exists() or not feeds.exists()
    return polling and evaluated is not None and abs(now - evaluated) < 2 * WORKER_SILENCE
