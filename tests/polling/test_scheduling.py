from datetime import timedelta

import pytest
from django.utils import timezone

from fleet.actions.sources import set_paused
from fleet.domain.feeds import FeedKind
from fleet.domain.roles import COMMAND_LINE
from fleet.ingest import leases, rounds
from fleet.ingest.polling import poll_feed
from fleet.store.models import Feed
from tests.support import google
from tests.support.google import node
from tests.support.world import at


def claim_nodes():
    now = timezone.now()
    return leases.claim(leases.claimable(now, now).filter(kind=FeedKind.DIRECTOR_NODES))


def delay(world, kind):
    return (world.feed(kind).due_at - timezone.now()).total_seconds()


@pytest.fixture
def due(world):
    world.fleet(node("n"))
    world.poll()
    world.wait(minutes=1)


def test_every_region_is_discovered(world, viewer):
    far = "projects/q/locations/me-west9"
    world.cloud.put(f"{google.DIRECTOR}/{far}/clusters", [{"name": f"{far}/clusters/z"}])
    world.watch("q", locations=[])
    world.poll()
    assert viewer.item("/clusters")["location"] == "me-west9"


def test_empty_regions_are_polled_slowly_and_running_operations_quickly(world):
    world.clusters(google.cluster())
    world.operations(google.operation("op", at()))
    world.poll()
    assert delay(world, FeedKind.TRAINING_CLUSTERS) == 300
    assert delay(world, FeedKind.DIRECTOR_NODES) == 60
    assert delay(world, FeedKind.DIRECTOR_OPERATIONS) == 10


def test_a_leased_feed_cannot_be_claimed_until_the_lease_lapses(world, due):
    assert claim_nodes()
    world.wait(seconds=29)
    assert claim_nodes() is None
    world.wait(seconds=1)
    assert claim_nodes()


def test_a_lease_is_renewed_while_its_poll_runs(world, due):
    with leases.renewing(claim_nodes()):
        world.wait(seconds=25)
        leases.renew_leases()
        world.wait(seconds=25)
        assert claim_nodes() is None


def test_a_worker_that_returns_after_its_lease_lapsed_writes_nothing(world, viewer, due):
    slow = claim_nodes()
    world.wait(seconds=31)
    poll_feed(claim_nodes())
    world.fleet(node("n", "DOWN"))
    world.wait(seconds=1)
    poll_feed(slow)
    assert viewer.item("/nodes")["status"] == "idle"


def test_only_due_feeds_are_polled(world, due):
    while rounds.poll_next_due():
        pass
    polled = Feed.objects.filter(polled_at=timezone.now())
    assert {feed.kind.partition(".")[0] for feed in polled} == {"hypercomputecluster"}


def test_a_paused_source_is_not_polled(world, due):
    set_paused(COMMAND_LINE, "p", paused=True)
    assert not rounds.poll_next_due()


def test_feeds_do_not_wait_for_a_clock_that_stepped_back(world, due):
    now = world.wait(hours=-1)
    assert not rounds.count_due(now)
    rounds.recover_from_clock_step(now)
    assert rounds.count_due(now) == Feed.objects.count()


def test_a_feed_that_nobody_polls_turns_stale(world, viewer, due):
    world.clock.shift(timedelta(minutes=3))
    assert viewer.item("/sources")["health"] == "stale"
    assert "Nothing is being polled" in viewer.text("/nodes")
