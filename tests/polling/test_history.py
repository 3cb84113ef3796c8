from fleet.actions.sources import remove_source
from fleet.domain.roles import COMMAND_LINE
from fleet.store.models import Cluster, Node
from tests.support import google
from tests.support.database import writes
from tests.support.google import node, nodes
from tests.support.world import at


def timeline(viewer, name="n"):
    spans = viewer.items("/nodes/spans", node=Node.objects.get(name=name).pk)
    return [(span["start"], span["status"]) for span in reversed(spans)]


def test_a_poll_with_no_change_writes_no_node_rows(world):
    world.fleet(*nodes(20))
    world.poll()
    world.fleet(*({**each, "updateTime": at(minutes=1)} for each in reversed(nodes(20))))
    with writes() as tables:
        world.poll(minutes=1)
    assert set(tables) == {"feed", "cluster", "rollup"}


def test_only_the_node_that_changed_is_written(world):
    world.fleet(*nodes(20))
    world.poll()
    world.fleet(*nodes(20, down=[3]))
    with writes() as tables:
        world.poll(minutes=1)
    assert [tables.count(table) for table in ("node", "span", "outage", "census")] == [1, 1, 1, 1]


def test_three_intervals_belong_to_the_earlier_status_and_any_more_are_unknown(world, viewer):
    world.fleet(node("n"))
    world.poll()
    world.fleet(node("n", "ALLOCATED"))
    world.poll(seconds=180)
    world.poll(seconds=181)
    world.wait(seconds=1)
    assert timeline(viewer) == [
        (at(), "idle"),
        (at(seconds=180), "unknown"),
        (at(seconds=361), "busy"),
    ]


def test_editing_the_interval_rewrites_nothing(world, viewer):
    world.fleet(node("n"))
    world.poll()
    world.watch(interval=3600)
    world.poll(minutes=10)
    world.watch(interval=1)
    world.poll(minutes=10)
    assert timeline(viewer) == [(at(), "unknown"), (at(minutes=10), "idle")]


def test_a_node_has_no_time_while_it_is_away(world, viewer):
    for listed in ([node("n")], [], [node("n")]):
        world.fleet(*listed)
        world.poll()
        world.wait(minutes=1)
    means = [row["idle"] for row in viewer.items("/nodes/history")]
    assert means == [1] * 60 + [0] * 60 + [1] * 60


def test_history_gives_the_mean_of_each_bucket(world, viewer):
    world.watch(interval=3600)
    world.fleet(*nodes(4))
    world.poll()
    world.fleet(*nodes(4, down=[0, 1]))
    world.poll(minutes=15)
    world.poll(hours=3)
    rows = viewer.items("/nodes/history", from_=at(minutes=2), to=at(hours=3))
    assert [(r["time"], r["idle"], r["down"]) for r in rows[:3]] == [
        (at(minutes=2), 4, 0),
        (at(minutes=10), 3, 1),
        (at(minutes=20), 2, 2),
    ]


def test_a_node_that_paging_shows_twice_counts_once(world, viewer):
    world.fleet(node("n"), node("n", "DOWN"))
    world.poll()
    world.poll(minutes=1)
    assert viewer.item("/nodes")["status"] == "down"


def test_a_deleted_cluster_ends_its_nodes_and_its_feed(world, viewer):
    world.fleet(node("n"))
    world.poll()
    world.clusters()
    world.poll(minutes=1)
    world.wait(minutes=1)
    assert viewer.items("/clusters") == viewer.items("/nodes") == []
    assert viewer.items("/feeds", health="failing") == []
    assert "Deleted, or no longer watched" in viewer.text(f"/{google.CLUSTER}")


def test_a_cluster_created_again_under_its_name_is_a_new_one(world, viewer):
    world.fleet(node("n", "DOWN"))
    world.poll()
    world.clusters(google.cluster("a", createTime=at(seconds=30)))
    world.poll(minutes=1)
    assert Cluster.objects.count() == 2
    assert viewer.item("/nodes")["since"] == at(minutes=1)


def test_removing_a_source_ends_its_nodes_at_their_last_listing(world, viewer):
    world.fleet(node("n"))
    world.poll()
    world.poll(minutes=1)
    world.wait(seconds=30)
    remove_source(COMMAND_LINE, "p")
    assert viewer.items("/sources") == viewer.items("/nodes") == []
    world.watch()
    world.poll(hours=1)
    world.wait(minutes=1)
    spans = viewer.items("/nodes/spans", node=Node.objects.get().pk)
    assert [span["hours"] * 60 for span in spans] == [1, 1]


def test_a_clock_that_steps_back_leaves_no_overlap_and_polling_goes_on(world, viewer):
    world.fleet(node("n"))
    world.poll()
    world.poll(minutes=2)
    world.fleet(node("n", "DOWN"))
    world.poll(hours=-1)
    assert viewer.item("/nodes")["status"] == "down"
    for _ in range(31):
        world.poll(minutes=2)
    assert timeline(viewer) == [(at(), "idle"), (at(minutes=2), "down")]


def test_a_listing_that_is_older_than_the_stored_one_changes_nothing(world, viewer):
    world.fleet(node("n"))
    world.poll()
    world.fleet(node("n", "DOWN"))
    world.poll(seconds=-5)
    assert viewer.item("/nodes")["status"] == "idle"


def test_a_cluster_that_is_gone_by_the_next_listing_had_its_nodes_until_then(world, viewer):
    world.fleet(node("n"))
    world.poll()
    world.clusters()
    world.fail("not_found", "/nodes")
    world.poll(minutes=2)
    assert viewer.item("/reports/availability")["idle_hours"] * 60 == 2


def test_outages_that_are_erased_for_lasting_no_time_leave_no_incident(world, viewer):
    world.fleet(*nodes(3))
    world.poll()
    world.fleet(*nodes(3, down=[0, 1, 2]))
    world.poll(minutes=1)
    assert viewer.item("/incidents")["outages"] == 3
    remove_source(COMMAND_LINE, "p")
    world.watch()
    world.fleet(*nodes(3))
    world.poll(minutes=1)
    assert viewer.items("/outages") == viewer.items("/incidents") == []


def test_an_outage_of_a_deleted_cluster_ended_after_its_last_listing(world, viewer):
    world.fleet(node("n", "DOWN"))
    world.poll()
    world.clusters()
    world.poll(minutes=1)
    outage = viewer.item("/outages")
    assert (outage["ended_after"], outage["end"]) == (at(), at(minutes=1))
