"""A page claims no more than Fleet has seen."""

import pytest

from tests.support import google
from tests.support.google import node, nodes
from tests.support.world import at


def test_totals_do_not_call_unseen_nodes_not_working(world, viewer):
    world.fleet(*nodes(8))
    world.poll()
    assert "Out 0 0 GPUs Working 8 64 GPUs Of which idle 8" in viewer.text("/")
    world.wait(minutes=30)
    assert "Out – None known Working – None known" in viewer.text("/")
    assert "Stale clusters are left out" in viewer.text("/nodes/disagreements")


@pytest.mark.parametrize("address", ["/", f"/{google.REGION}/modelDevelopmentClusters/t"])
def test_a_stale_backup_state_is_marked_wherever_it_shows(world, viewer, address):
    world.lustres(google.lustre("fs"))
    world.training(google.training(lustres=["fs"], export={}))
    world.poll()
    assert "unverified stale" not in viewer.text(address)
    world.wait(hours=2)
    assert "unverified stale" in viewer.text(address)


@pytest.mark.parametrize("address", ["/nodes", "/nodes/out", f"/{google.CLUSTER}"])
def test_the_past_counts_back_from_its_own_moment(world, viewer, address):
    world.fleet(node("n-1", "DOWN", "XID 79"))
    for _ in range(4):
        world.poll(minutes=1)
    world.wait(days=3)
    assert "2 min earlier" in viewer.text(address, at=at(minutes=3))


@pytest.mark.parametrize("address", ["/reports", "/changes"])
def test_a_window_that_starts_before_the_first_poll_says_so(world, viewer, address):
    world.fleet(*nodes(2))
    world.poll()
    world.poll(minutes=2)
    assert "History begins on" in viewer.text(address)
    assert "History begins on" not in viewer.text(address, from_=at(minutes=1))


def test_a_timeline_does_not_date_a_change_by_the_edge_of_its_range(world, viewer):
    world.watch(interval=3600)
    world.fleet(node("n-1"))
    world.poll()
    world.poll(hours=2)
    address = f"/nodes/{viewer.item('/nodes')['id']}"
    assert "13:00 or earlier idle" in viewer.text(address, range="1h")
    assert "12:00 idle" in viewer.text(address, range="6h")


def test_no_filter_applies_unseen(world, viewer):
    text = viewer.text("/reports/outages", from_=at(), zone="z", tz="Europe/Berlin")
    assert "from: Mon 2 Mar, 12:00 ×zone: z ×tz: Europe/Berlin ×" in text
    assert "status: down, drained ×" in viewer.text("/nodes/out", status="down,drained")


@pytest.mark.parametrize("address", ["/nodes", "/events", "/jobs", "/reports/outages"])
def test_an_empty_list_offers_to_clear_only_filters_that_are_set(viewer, address):
    assert "Check the sources" in viewer.text(address)
    assert "Clear the filters" in viewer.text(address, q="x")


def test_what_changed_leads_with_the_largest_loss(world, viewer):
    world.clusters(*map(google.cluster, "ab"))
    for down in ([], [0, 1]):
        world.nodes(*nodes(2, down=down[:1]), cluster="a")
        world.nodes(*nodes(2, down=down, prefix="b-gpu"), cluster="b")
        world.poll(minutes=1)
    assert "Newly out 3 nodes b: 2 nodes" in viewer.text("/changes")
