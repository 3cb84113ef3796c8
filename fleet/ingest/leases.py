"""A lease makes one worker the only writer of a feed, and lapses if that worker dies."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from threading import Event, Thread
from uuid import UUID, uuid4

from django.db import Error, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from fleet.store.models import Feed

LEASE = timedelta(seconds=30)

# No timeout of Postgres before 17 covers a client that stalls within a batch or a COPY.
_EVICT = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = 'fleet' AND datname = current_database()
        AND wait_event_type = 'Client' AND state_change < now() - %s * interval '1 second'
        AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted)
"""

logger = logging.getLogger(__name__)
_held: dict[UUID, int] = {}


class LeaseLostError(Exception):
    pass


def active_feeds() -> QuerySet[Feed]:
    return Feed.objects.filter(source__paused=False)


def claimable(due_by: datetime, now: datetime) -> QuerySet[Feed]:
    # A lease that runs too long was taken before the clock stepped back.
    free = Q(lease_until=None) | Q(lease_until__lte=now) | Q(lease_until__gt=now + 2 * LEASE)
    return active_feeds().filter(free, due_at__lte=due_by)


def claim(feeds: QuerySet[Feed]) -> Feed | None:
    """Lease the most overdue of `feeds`. SQLite has no row locks, and needs none here."""
    ordered = feeds.select_related("source").order_by("due_at", "id")
    with transaction.atomic():
        feed = ordered.select_for_update(skip_locked=True, of=["self"]).first()
        if feed:
            feed.lease, feed.lease_until = uuid4(), timezone.now() + LEASE
            feed.save(update_fields=["lease", "lease_until"])
    return feed


def release(feed: Feed, **changes: object) -> None:
    """If the lease is no longer ours, LeaseLostError rolls the caller's writes back."""
    ours = Feed.objects.filter(pk=feed.pk, lease=feed.lease)
    if not ours.update(lease=None, lease_until=None, **changes):
        raise LeaseLostError


@contextmanager
def renewing(feed: Feed) -> Iterator[None]:
    assert feed.lease
    _start_renewer()
    _held[feed.lease] = feed.pk
    try:
        yield
    finally:
        del _held[feed.lease]


def renew_leases() -> None:
    for lease, feed in _held.copy().items():
        Feed.objects.filter(pk=feed, lease=lease).update(lease_until=timezone.now() + LEASE)


def evict_stalled_writers() -> None:
    """A process that froze or was cut off in mid-write loses its locks, as it does its lease."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(_EVICT, [LEASE.seconds])
            if cursor.rowcount:
                logger.warning("Ended the transaction of a process that stalled")


@cache
def _start_renewer() -> None:
    def renew_forever() -> None:
        while not Event().wait(LEASE.total_seconds() / 3):
            try:
                renew_leases()
            except Error:
                logger.exception("Could not renew leases")
            connection.close()

    Thread(target=renew_forever, name="lease-renewer", daemon=True).start()
