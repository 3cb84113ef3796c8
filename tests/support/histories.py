"""Random histories, written through the real decoder and ingest, and a naive model of them."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from hypothesis import strategies as st

from fleet.domain.feeds import FeedKind
from fleet.ingest.kinds import KINDS
from fleet.ingest.polling import record_listing
from fleet.store.models import Source
from tests.support import google
from tests.support.world import START

FLAGS = {"idle": "IDLE", "busy": "ALLOCATED", "down": "DOWN", "drained": "DRAIN", "off": "FUTURE"}
# Histories straddle a midnight, so that every width of rollup has an edge within them.
ORIGIN = START + timedelta(hours=11, minutes=20)


@dataclass
class Listing:
    second: int
    interval: int
    nodes: dict
    """Each node's status, reason and node set."""


_node = st.tuples(
    st.sampled_from(list(FLAGS)), st.sampled_from(["", "XID 79"]), st.sampled_from("xxxy")
)
_step = st.tuples(
    st.sampled_from([1, 59, 180, 181, 600, 1800, 3700]),
    st.sampled_from([60, 600, 3600]),
    st.dictionaries(st.sampled_from(["n-1", "n-2", "n-3"]), st.none() | _node | _node | _node),
)


@st.composite
def histories(draw):
    listings, second, nodes = [], 0, {"n-1": ("idle", "", "x")}
    for pause, interval, changes in draw(st.lists(_step, min_size=1, max_size=10)):
        second += pause
        nodes = {name: node for name, node in (nodes | changes).items() if node}
        listings.append(Listing(second, interval, nodes))
    return listings


def moment(second):
    return ORIGIN + timedelta(seconds=second)


def feed_in(kind, parent, body, time, interval=None):
    source, _ = Source.objects.get_or_create(project="p")
    feed, _ = source.feeds.get_or_create(kind=kind, parent=parent)
    method = KINDS[kind].method
    value = method.read([method.decode(json.dumps(body).encode())], parent)
    record_listing(feed, value, time, time, interval)


def write(listing):
    nodes = [
        google.node(name, FLAGS[status], *rest) for name, (status, *rest) in listing.nodes.items()
    ]
    feed_in(
        FeedKind.DIRECTOR_NODES,
        google.CLUSTER,
        {"nodes": nodes},
        moment(listing.second),
        listing.interval,
    )


@contextmanager
def scratch_cluster():
    with transaction.atomic():
        feed_in(FeedKind.DIRECTOR_CLUSTERS, google.REGION, {"clusters": [google.cluster()]}, ORIGIN)
        yield
        transaction.set_rollback(True)


def each_second(listings, now):
    """Every second of history, the listing in force, and whether it was observed."""
    for listing, until in zip(
        listings, [*(each.second for each in listings[1:]), now], strict=True
    ):
        observed = until - listing.second <= 3 * listing.interval
        for second in range(listing.second, until):
            yield second, listing, observed
