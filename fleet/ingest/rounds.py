"""Working through the feeds that are due, in a worker or for one `fleet poll`."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from datetime import datetime, timedelta
from threading import BoundedSemaphore
from time import sleep

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from fleet.domain.feeds import Health
from fleet.ingest.leases import active_feeds, claim, claimable
from fleet.ingest.polling import poll_feed
from fleet.store.models import AT_ONCE, Feed

POLLERS = 16

# Failing feeds are the ones that hang, so they get only half of a worker's pollers.
_failing_slots = BoundedSemaphore(POLLERS // 2)


def count_due(now: datetime) -> int:
    return claimable(now, now)[: 4 * POLLERS].count()


def poll_next_due() -> bool:
    """Poll the most overdue feed. False when there is none."""
    now = timezone.now()
    due = claimable(now, now)
    has_slot = _failing_slots.acquire(blocking=False)
    try:
        feed = claim(due if has_slot else due.exclude(health=Health.FAILING))
        if has_slot and feed and feed.health != Health.FAILING:
            _failing_slots.release()
            has_slot = False
        if feed:
            poll_feed(feed)
    finally:
        if has_slot:
            _failing_slots.release()
    return feed is not None


def recover_from_clock_step(now: datetime) -> None:
    """Feeds last polled in the future would otherwise wait for the clock to catch up."""
    ahead = Feed.objects.filter(polled_at__gt=now + timedelta(seconds=30), lease=None)
    ahead.update(due_at=AT_ONCE)


def poll_everything() -> None:
    """Poll every feed once, and those that they discover. Waits for any that a worker holds."""
    active_feeds().update(due_at=AT_ONCE)
    running: set[Future[None]] = set()
    with ThreadPoolExecutor(POLLERS) as pool:
        while running or active_feeds().filter(due_at=AT_ONCE).exists():
            while len(running) < POLLERS and (feed := _claim_hurried()):
                running.add(pool.submit(_poll_in_thread, feed))
            if not running:
                sleep(0.1)
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                future.result()


def poll_in_order(feeds: QuerySet[Feed], poll: Callable[[Feed], None] = poll_feed) -> None:
    """Poll `feeds` and what they discover one at a time, each after the feed that found it."""
    feeds.update(due_at=AT_ONCE)
    while feed := _claim_hurried():
        poll(feed)


def _claim_hurried() -> Feed | None:
    return claim(claimable(AT_ONCE, timezone.now()))


def _poll_in_thread(feed: Feed) -> None:
    with closing(connection):
        poll_feed(feed)
