"""Working through the feeds that are due, in a worker or for one `fleet poll`."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from datetime import datetime, timedelta
from threading import Event, Lock
from time import sleep

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from fleet.domain.feeds import FeedKind, Health
from fleet.ingest.leases import active_feeds, claim, claimable
from fleet.ingest.polling import poll_feed
from fleet.store.models import AT_ONCE, Feed, Source

POLLERS = 16

_LOOK_AGAIN_SECONDS = 0.1
_polling: list[Feed] = []
_claiming = Lock()


def count_due(now: datetime) -> int:
    # Asked every second, and mostly answered by the cheaper of these.
    any_due = Feed.objects.filter(due_at__lte=now).exists()
    return claimable(now, now)[:POLLERS].count() if any_due else 0


def poll_next_due() -> bool:
    """Poll the most overdue feed that may have a poller. False when there is none."""
    with _claiming:
        now = timezone.now()
        feed = claim(claimable(now, now).exclude(_over_their_share()))
        if feed is None:
            return False
        _polling.append(feed)
    try:
        poll_feed(feed)
    finally:
        with _claiming:
            _polling.remove(feed)
    return True


def _over_their_share() -> Q:
    """Keeps pollers free while feeds hang, which they do by project and API.

    Each such group gets no more pollers than it leaves free, and failing feeds get half at most.
    """
    free = POLLERS - len(_polling)
    held = Counter((feed.source_id, FeedKind(feed.kind).api) for feed in _polling)
    over = Q()
    for (source, api), pollers in held.items():
        if pollers >= free:
            over |= Q(source=source, kind__startswith=api)
    if sum(feed.health == Health.FAILING for feed in _polling) >= POLLERS // 2:
        over |= Q(health=Health.FAILING)
    return over


def recover_from_clock_step(now: datetime) -> None:
    """Feeds last polled in the future would otherwise wait for the clock to catch up."""
    ahead = Feed.objects.filter(polled_at__gt=now + timedelta(seconds=30), lease=None)
    ahead.update(due_at=AT_ONCE)


def poll_everything() -> None:
    """Poll every feed once, and those that they discover. Waits for any that a worker holds."""
    with transaction.atomic():
        # A poll locks its source before any feed, and so must this, or the two could deadlock.
        list(Source.objects.select_for_update(no_key=True).order_by("pk"))
        active_feeds().update(due_at=AT_ONCE)
    running: set[Future[None]] = set()
    stop = Event()
    with ThreadPoolExecutor(POLLERS) as pool:
        try:
            while running or active_feeds().filter(due_at=AT_ONCE).exists():
                waiting = _hurried()[: POLLERS - len(running)].count()
                running |= {pool.submit(_poll_hurried, stop) for _ in range(waiting)}
                if not running:
                    sleep(_LOOK_AGAIN_SECONDS)
                finished, running = wait(running, _LOOK_AGAIN_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    future.result()
        finally:
            stop.set()


def poll_in_order(feeds: QuerySet[Feed], poll: Callable[[Feed], None] = poll_feed) -> None:
    """Poll `feeds` and what they discover one at a time, each after the feed that found it."""
    feeds.update(due_at=AT_ONCE)
    while feed := claim(_hurried()):
        poll(feed)


def _hurried() -> QuerySet[Feed]:
    return claimable(AT_ONCE, timezone.now())


def _poll_hurried(stop: Event) -> None:
    """One thread's share. Connecting to the database costs more than a small poll does."""
    with closing(connection):
        while not stop.is_set() and (feed := claim(_hurried())):
            poll_feed(feed)
