"""A training cluster is in two feeds, so a slow list can land after a get that began later."""

import json

import pytest
from django.utils import timezone

from fleet.domain.feeds import FeedKind
from fleet.ingest.kinds import KINDS
from fleet.ingest.polling import record_listing
from fleet.ingest.rounds import poll_in_order
from fleet.store.models import Cluster, Feed
from tests.support import google
from tests.support.google import node, training, training_node


def overtake(world, before, after, seconds):
    world.watch(interval=10)
    world.training(before)
    world.poll()
    began = world.wait(seconds=10)
    world.training(after)
    world.wait(seconds=seconds)
    poll_in_order(Feed.objects.filter(kind=FeedKind.TRAINING_NODES))
    method = KINDS[FeedKind.TRAINING_CLUSTERS].method
    listing = method.read(
        [method.decode(json.dumps({"clusters": [before]}).encode())], google.REGION
    )
    record_listing(world.feed(FeedKind.TRAINING_CLUSTERS), listing, began, timezone.now())


@pytest.mark.parametrize("seconds", [1, 60])
def test_it_does_not_undo_a_failure(world, viewer, seconds):
    healthy = training(nodes=[training_node("t-1")])
    failed = training(nodes=[training_node("t-1", "ERROR")], state="ERROR")
    overtake(world, healthy, failed, seconds)
    assert viewer.item("/nodes")["status"] == "down"
    assert viewer.item("/outages")["end"] is None
    assert Cluster.objects.get().state == "ERROR"


def test_it_does_not_move_a_shared_vm_back_to_its_old_host(world, viewer):
    world.fleet(node("vm-1"))
    old, new = (training(nodes=[training_node("vm-1", host=host)]) for host in ("h1", "h2"))
    overtake(world, old, new, 1)
    assert viewer.item("/nodes")["host"] == "h2"
    assert viewer.item("/events")["message"] == "The host of vm-1 was replaced: h1 is now h2."
