"""What is said of the past stays the same whatever happens afterwards."""

from tests.support import google
from tests.support.google import node, nodes, operation
from tests.support.world import at


def changes(viewer, **query):
    return [(row["kind"], row["subject"]) for row in viewer.items("/changes", **query)]


def poll_each(world, *listings):
    for listed in listings:
        world.fleet(*listed)
        world.poll(minutes=1)


def test_a_node_that_left_while_out_did_not_recover_by_returning_later(world, viewer):
    poll_each(world, [node("n", "DOWN")], [], [], [node("n")])
    assert changes(viewer, from_=at(minutes=1), to=at(minutes=3)) == [("removed", "n")]


def test_a_node_from_the_first_poll_is_removed_but_never_added(world, viewer):
    poll_each(world, nodes(2), nodes(2), nodes(1))
    assert changes(viewer, to=at(minutes=2)) == []
    assert changes(viewer) == [("removed", "a-gpu-1")]


def test_changes_and_searches_use_the_reasons_and_flags_of_the_time(world, viewer):
    poll_each(world, [node("n", "DOWN", "XID 79")], [node("n", "DRAIN", "RMA")])
    assert viewer.item("/changes", to=at(seconds=90))["detail"] == "XID 79"
    assert viewer.items("/nodes", q="drain", at=at(seconds=90)) == []


def test_both_lives_of_a_cluster_are_in_the_changes_however_they_are_paged(world, viewer):
    for uid in ("x", "y"):
        world.clusters(google.cluster(uid=uid))
        for down in ([0], []):
            world.nodes(*nodes(1, down, prefix=uid))
            world.poll(minutes=1)
    world.poll(minutes=1)
    assert changes(viewer, limit=1) == changes(viewer)


def test_a_run_that_was_due_before_the_last_look_and_missed_since_is_handed_over(world, viewer):
    world.lustres(google.lustre())
    world.training(google.training(lustres=["fs"], export={"startTime": {"hours": 13}}))
    world.exports(google.export(at(hours=-23)))
    world.poll()
    world.poll(hours=8)
    assert changes(viewer, from_=at(hours=2)) == [("backup_failed", google.lustre_name("fs"))]
    assert changes(viewer, from_=at(hours=7.5)) == []


def test_a_past_moment_has_the_clusters_and_node_sets_of_the_time(world, viewer):
    world.clusters(google.cluster("a", static=1), google.cluster("empty"))
    world.nodes(node("n"))
    world.nodes(cluster="empty")
    world.poll()
    live = [viewer.items("/nodesets"), [row["name"] for row in viewer.items("/clusters")]]
    world.clusters(google.cluster("later", static=4))
    world.nodes(cluster="later")
    world.poll(minutes=1)
    past = viewer.items("/clusters", at=at())
    assert [viewer.items("/nodesets", at=at()), [row["name"] for row in past]] == live
    assert viewer.item("/nodesets", at=at(minutes=1))["short"] == 4


def test_offenders_are_not_skipped_as_their_downtime_grows_between_pages(world, viewer):
    poll_each(world, nodes(2, [0, 1]), nodes(2), nodes(2, [0, 1]))
    first = viewer.api("/offenders", limit=1)
    world.poll(minutes=1)
    rows = first["items"] + viewer.get(first["next"]).json()["items"]
    assert [(row["name"], row["out_now"]) for row in rows] == [("a-gpu-0", True), ("a-gpu-1", True)]


def test_points_of_history_keep_their_width_between_pages(world, viewer):
    poll_each(world, *[nodes(1)] * 5)
    first = viewer.api("/nodes/history")
    world.poll(minutes=2)
    assert {row["seconds"] for row in viewer.get(first["next"]).json()["items"]} == {1}


def test_an_incident_has_every_operation_since_the_poll_before_it(world, viewer):
    world.watch(interval=3600)
    world.operations(operation("op", at(minutes=10), ended=at(minutes=20)))
    poll_each(world, nodes(3))
    world.fleet(*nodes(3, [0, 1, 2]))
    world.poll(hours=1)
    row = viewer.item("/incidents")
    assert (len(row["operations"]), row["stale"]) == (1, False)
    world.wait(hours=4)
    assert viewer.item("/incidents")["stale"]


def test_an_operation_that_vanished_is_not_credited_with_later_changes(world, viewer):
    for static, running in [(1, []), (1, [operation("op", at(seconds=90))]), (2, []), (3, [])]:
        world.clusters(google.cluster(static=static))
        world.operations(*running)
        world.poll(minutes=1)
    effect = viewer.api("/operations/effect", operation=viewer.item("/operations")["id"])
    assert {each["after"] for each in effect["differences"]} == {"2"}
