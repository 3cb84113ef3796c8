"""Gives the demo a past, by turning the simulator's clock back and polling it as usual."""

from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from math import ceil

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from fleet.actions.destinations import DestinationInput, create_destination
from fleet.actions.sources import SourceInput, watch_project
from fleet.alerts.evaluation import evaluate
from fleet.domain.feeds import FeedKind
from fleet.domain.roles import COMMAND_LINE
from fleet.gcp.client import Client
from fleet.ingest.polling import poll_feed
from fleet.ingest.rounds import poll_in_order
from fleet.simulator import Simulator, StoryCloud
from fleet.store.models import Feed, Rule, Source

HOUR = timedelta(hours=1)
LIVE_INTERVAL = 15

# How far back each density of polls reaches, and the time between those polls.
_DENSITIES = (
    (21 * 24 * HOUR, 12 * HOUR),
    (7 * 24 * HOUR, 6 * HOUR),
    (24 * HOUR, HOUR),
    (2 * HOUR, HOUR / 6),
)
# Fleet is blind for a while, to show how unobserved time looks.
_BLIND_AT = 15 * HOUR
_NODE_POLLS = 300_000
_NODE_FEEDS = Q(kind__in=[FeedKind.DIRECTOR_NODES, FeedKind.TRAINING_NODES])
_OCCUPIED = (Q(items__gt=0) & ~Q(kind__endswith=".locations")) | Q(
    kind=FeedKind.DIRECTOR_OPERATIONS
)


def backfill(simulator: Simulator, cloud: StoryCloud, nodes: int, now: datetime) -> None:
    for project in cloud.projects:
        watch_project(COMMAND_LINE, SourceInput(project=project))
    _add_destinations(simulator)
    # Most feeds are left out of the backfill, which would look like blindness.
    blindness = Rule.objects.filter(condition="source_blind")
    blindness.update(enabled=False)
    Source.objects.update(watched_since=now - _DENSITIES[0][0])
    instants = _instants(cloud, nodes, now)
    for number, (instant, following) in enumerate(pairwise([*instants, now])):
        blind = instant == now - _BLIND_AT
        Source.objects.update(interval=60 if blind else ceil((following - instant).total_seconds()))
        whole = number == 0 or instant in cloud.moments
        _poll_at(simulator, instant, (_NODE_FEEDS | _OCCUPIED) if whole else _NODE_FEEDS)
        if instant in cloud.moments or instant >= now - 24 * HOUR:
            evaluate(instant)
    Source.objects.update(interval=LIVE_INTERVAL if nodes <= 10_000 else 60)
    _poll_at(simulator, timezone.now(), Q())
    simulator.frozen_at = None
    blindness.update(enabled=True)
    evaluate(timezone.now())


def _add_destinations(simulator: Simulator) -> None:
    for name, kind in (("On-call channel", "slack"), ("Ticket system", "webhook")):
        given = {"name": name, "kind": kind, "url": f"{simulator.endpoint}/_simulator/inbox"}
        create_destination(COMMAND_LINE, DestinationInput.parse(given))


def _instants(cloud: StoryCloud, nodes: int, now: datetime) -> list[datetime]:
    """A larger fleet gets fewer polls, so that the demo opens about as soon."""
    regular = {now - reach + n * step for reach, step in _DENSITIES for n in range(reach // step)}
    instants = sorted(each for each in {*regular, *cloud.moments} if min(regular) <= each < now)
    thinned = instants[:: ceil(len(instants) * nodes / _NODE_POLLS)]
    # After a long pause, the first live poll would see days of faults as one burst.
    return sorted({*thinned, now - 2 * HOUR})


@transaction.atomic
def _poll_at(simulator: Simulator, instant: datetime, which: Q) -> None:
    simulator.frozen_at = instant
    connect = partial(Client, simulator.endpoint)
    poll_in_order(
        Feed.objects.filter(which), partial(poll_feed, connect=connect, clock=lambda: instant)
    )
