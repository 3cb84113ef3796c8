"""One poll of one feed: fetch outside any transaction, then write all of it or none."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from fleet.domain.feeds import Failure, FeedKind, Health, Pace, Problem, poll_delay, retry_delay
from fleet.domain.time import STALE_AFTER_INTERVALS
from fleet.gcp.client import Client
from fleet.gcp.failures import ListingError
from fleet.ingest.kinds import KINDS
from fleet.ingest.leases import LeaseLostError, release, renewing
from fleet.ingest.poll import Poll
from fleet.store.models import AT_ONCE, Feed, Source
from fleet.store.pulses import evaluate_soon

logger = logging.getLogger(__name__)

# A listed cluster has nodes to list, so a refusal is a failure even at the first try.
_ALWAYS_EXPECTED = (FeedKind.DIRECTOR_NODES, FeedKind.TRAINING_NODES)


def google_client() -> Client:
    return Client(settings.FLEET_GOOGLE_ENDPOINT)


def poll_feed(
    feed: Feed,
    connect: Callable[[], Client] = google_client,
    clock: Callable[[], datetime] = timezone.now,
) -> None:
    """Poll a feed that the caller has leased."""
    at = clock()
    with renewing(feed), suppress(LeaseLostError):
        try:
            value = KINDS[FeedKind(feed.kind)].fetch(connect(), feed)
            record_listing(feed, value, at, clock())
        except LeaseLostError:
            raise
        except ListingError as error:
            _record_failure(feed, error.failure, clock())
        except Exception as error:
            logger.exception("A poll crashed", extra={"feed": feed.kind, "parent": feed.parent})
            cause = f"Fleet could not process the listing ({type(error).__name__})."
            _record_failure(
                feed, Failure(Problem.INTERNAL, cause, "See the worker's log."), clock()
            )


@transaction.atomic
def record_listing(
    feed: Feed, value: Any, at: datetime, until: datetime, interval: int | None = None
) -> None:
    """The one way in for a listing. `interval` stands in for the source's, as in a replay."""
    source = Source.objects.select_for_update(no_key=True).filter(pk=feed.source_id).first()
    if source is None or source.removed_at:
        raise LeaseLostError
    interval = interval or source.interval
    outcome = KINDS[FeedKind(feed.kind)].record(Poll(feed, source, at, until, interval), value)
    if feed.health == Health.FAILING:
        evaluate_soon()
    delay = poll_delay(outcome.pace, source.interval)
    release(
        feed,
        due_at=AT_ONCE if outcome.pace is Pace.AT_ONCE else at + delay,
        stale_at=at + STALE_AFTER_INTERVALS * max(delay, timedelta(seconds=interval)),
        health=Health.OK,
        polled_at=at,
        succeeded_at=at,
        items=outcome.items,
        cursor=feed.cursor,
        failures=0,
        problem="",
        cause="",
        remedy="",
    )


def _record_failure(feed: Feed, failure: Failure, now: datetime) -> None:
    expected = feed.succeeded_at is not None or feed.kind in _ALWAYS_EXPECTED
    health, interval = failure.health(expected_to_work=expected), feed.source.interval
    if health is Health.FAILING:
        delay = retry_delay(failure, feed.failures + 1, interval)
        if failure.problem != feed.problem:
            logger.warning(failure.cause, extra={"feed": feed.kind, "parent": feed.parent})
    else:
        delay = poll_delay(Pace.SLOW, interval)
    release(
        feed,
        due_at=now + delay,
        health=health,
        polled_at=now,
        failures=feed.failures + 1,
        problem=failure.problem,
        cause=failure.cause,
        remedy=failure.remedy,
    )
    if health is Health.FAILING:
        evaluate_soon()
