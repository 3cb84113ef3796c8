"""Reports where history is awkward: nodes that move, gaps at an edge and pruned detail."""

import io

import openpyxl
import pytest

from fleet.ingest.pruning import prune
from tests.support.google import node, nodes
from tests.support.world import at


def declare_maintenance(admin, start, end, **scope):
    window = {"starts_at": start, "ends_at": end, "maintenance": True, "comment": "Firmware"}
    assert admin.send("/silences", window | scope).status_code == 201


@pytest.fixture
def moved(world):
    """A node that is down for three hours, the first of them in another node set."""
    world.watch(interval=3600)
    for nodeset in ("old", "new", "new"):
        world.fleet(node("n", "DOWN", nodeset=nodeset))
        world.poll()
        world.wait(hours=1)
    return world


@pytest.mark.parametrize(
    ("scope", "query", "hours"),
    [
        ({}, {}, 2),
        ({}, {"by": "node"}, 2),
        ({}, {"nodeset": "new"}, 1.5),
        ({}, {"from_": at(hours=2)}, 0.5),
        ({"nodeset": "old"}, {}, 0.5),
        ({"nodeset": "new"}, {"by": "node"}, 1.5),
    ],
)
def test_planned_time_follows_a_node_that_moves_while_out(moved, admin, scope, query, hours):
    declare_maintenance(admin, at(hours=0.5), at(hours=2.5), **scope)
    assert admin.item("/reports/availability", **query)["planned_hours"] == hours


@pytest.mark.parametrize("query", [{"to": at(hours=1)}, {"nodeset": "old"}])
def test_a_node_is_reported_under_the_node_set_that_it_had_then(moved, viewer, query):
    assert viewer.item("/reports/availability", by="node", **query)["nodeset"] == "old"


def test_an_outage_counts_only_in_a_window_in_which_it_was_seen(world, viewer):
    for pause, down in [(0, [0, 1]), (1, [0, 1]), (60, [1, 2]), (1, [])]:
        world.fleet(*nodes(3, down))
        world.poll(minutes=pause)
    for window, seen in [
        ({"from_": at(minutes=1), "to": at(minutes=61)}, []),
        ({"from_": at(minutes=30)}, ["a-gpu-1", "a-gpu-2"]),
        ({"to": at(minutes=30)}, ["a-gpu-0", "a-gpu-1"]),
    ]:
        assert [row["node"] for row in viewer.items("/outages", **window)] == seen
        assert viewer.item("/reports/availability", **window)["outages"] == len(seen)


def test_only_observed_out_time_in_a_maintenance_window_is_planned(world, admin):
    world.watch(interval=1200)
    assert admin.send("/silences", {"hours": 9, "comment": "No maintenance"}).status_code == 201
    declare_maintenance(admin, at(hours=3), at(hours=5))
    for pause, flags in [(0, "DOWN"), (2.5, "DOWN"), (1, "IDLE"), (1, "DOWN"), (1, "DOWN")]:
        world.fleet(node("n", flags))
        world.poll(hours=pause)
    row = admin.item("/reports/availability")
    assert (row["planned_hours"], row["down_hours"]) == (1, 2)


def test_a_search_of_the_ledger_ignores_the_words_in_every_vm_name(world, viewer):
    world.fleet(node("n-1", "DOWN", "Instance terminated"), node("n-2", "DOWN", "XID 79"))
    world.poll()
    assert viewer.item("/outages", q="instance")["node"] == "n-1"
    assert viewer.item("/outages", q=viewer.item("/outages", node="n-2")["vm"])["node"] == "n-2"


@pytest.fixture
def pruned(world, settings):
    """A node that was down for four days, with detail kept from 4 March."""
    settings.FLEET_RETENTION_DAYS = 2
    world.watch(interval=86_400)
    for day in range(4):
        world.fleet(node("n", "DOWN", f"Day {day}"))
        world.poll()
        now = world.wait(days=1)
    list(prune(now))
    return world


def test_planned_time_outlasts_pruning(pruned, admin):
    declare_maintenance(admin, at(hours=1), at(days=3))
    assert admin.item("/reports/availability")["planned_hours"] == 71


def test_a_workbook_that_reaches_pruned_detail_lacks_only_its_nodes(pruned, viewer):
    book = openpyxl.load_workbook(io.BytesIO(viewer.download("/reports/workbook", month="this")))
    assert book.sheetnames == ["Summary", "Clusters", "Outages", "Method"]
    assert dict(zip(*book["Summary"].values, strict=True))["down_hours"] == 96
    assert "pruned" in dict(book["Method"].values)["Nodes"]


def test_changes_are_not_worked_out_from_pruned_detail(pruned, viewer):
    response = viewer.get("/api/v1/changes", {"from": at()})
    assert (response.status_code, "pruned" in response.json()["detail"]) == (400, True)


@pytest.mark.parametrize("query", [{"month": "2199-12"}, {"from": "1970-01-01T00:00:00+01:00"}])
def test_a_window_at_the_end_of_the_calendar_is_refused(viewer, query):
    assert viewer.get("/api/v1/reports/availability", query).status_code == 400
