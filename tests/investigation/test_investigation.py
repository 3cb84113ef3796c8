import pytest

from tests.support import google
from tests.support.google import node, nodes, operation, training, training_node
from tests.support.world import at


def poll_each(world, *downs, minutes=1):
    for down in downs:
        world.fleet(*nodes(10, down))
        world.poll(minutes=minutes)


def test_pages_show_a_past_moment_under_a_banner(world, viewer):
    poll_each(world, [3], [])
    node_page = f"/nodes/{viewer.item('/nodes', q='gpu-3')['id']}"
    for page, said in [
        ("/", "Out 1 8 GPUs"),
        (f"/{google.CLUSTER}", "1 node “XID 79”"),
        (node_page, "a-gpu-3 down"),
    ]:
        past = viewer.text(page, at=at(seconds=90))
        assert "You are looking at the past" in past
        assert said in past
        assert said not in viewer.text(page)


def test_what_changed_between_two_moments(world, viewer):
    poll_each(world, [0, 1, 9], [0, 1, 9], [0, 1, 2, 3, 9])
    world.fleet(*nodes(9, down=[0, 2]), node("a-gpu-new"))
    world.operations(
        operation("op", at(minutes=3), ended=at(minutes=4)),
        operation("old", at(days=-2), ended=at(days=-2)),
    )
    world.poll(minutes=1)
    rows = viewer.items("/changes", from_=at(minutes=2))
    assert [(row["kind"], row["subject"]) for row in rows] == [
        ("newly_out", "a-gpu-2"),
        ("still_out", "a-gpu-0"),
        ("recovered", "a-gpu-1"),
        ("failed_and_came_back", "a-gpu-3"),
        ("added", "a-gpu-new"),
        ("removed", "a-gpu-9"),
        ("operation", f"{google.REGION}/operations/op"),
    ]
    assert "## Newly out\n\n- `a` (1) `a-gpu-2` `XID 79`" in viewer.html(
        "/changes", from_=at(minutes=2)
    )


def test_nodes_that_fleet_found_at_its_first_poll_were_not_added(world, viewer):
    poll_each(world, [])
    assert viewer.items("/changes") == []


def test_nothing_is_said_to_have_recovered_in_a_cluster_that_cannot_be_seen(world, viewer):
    poll_each(world, [1])
    world.wait(minutes=10)
    assert [row["kind"] for row in viewer.items("/changes")] == ["unknown"]


def test_a_failed_backup_is_in_the_hand_over(world, viewer):
    world.lustres(google.lustre())
    world.training(training(lustres=["fs"], export={"startTime": {"hours": 4}}))
    world.exports(google.export(at(hours=-8), failed=1))
    world.poll()
    assert viewer.item("/changes")["detail"] == "failed: 1 object failed"


def test_outages_within_five_minutes_of_the_last_are_one_incident(world, viewer):
    world.watch(interval=600)
    world.operations(operation("op", at(minutes=6)), operation("before", at(), ended=at(minutes=1)))
    poll_each(world, [7, 8, 9], [0], [0, 1], [0, 1, 2], minutes=5)
    poll_each(world, [3, 4], minutes=6)
    row = viewer.item("/incidents")
    assert (row["outages"], row["hostlist"], row["end"]) == (3, "a-gpu-[0-2]", at(minutes=26))
    assert (row["reason"], row["nodeset"], row["zone"]) == ("XID 79", "gpu", "us-central1-a")
    assert row["gpu_hours"] == pytest.approx(8 * (16 + 11 + 6) / 60)
    assert list(row["operations"]) == [f"{google.REGION}/operations/op"]
    assert len(viewer.items("/outages", incident=row["id"])) == 3
    assert "because" not in viewer.text(f"/incidents/{row['id']}")


def test_an_incident_lists_its_nodes_in_order_and_does_not_vouch_for_stale_ones(world, viewer):
    for down in ([], [2, 10, 11]):
        world.fleet(*google.nodes(12, down))
        world.poll(minutes=1)
    pk = viewer.item("/incidents")["id"]
    nodes = [row["node"] for row in viewer.items("/outages", incident=pk)]
    assert nodes == ["a-gpu-2", "a-gpu-10", "a-gpu-11"]
    assert "3 still out" in viewer.text("/incidents")
    world.fail("unavailable", "/nodes")
    world.poll(minutes=10)
    for path in ("/incidents", f"/incidents/{pk}"):
        assert "3 out when last seen" in viewer.text(path)


def test_outages_first_seen_after_a_gap_are_no_incident(world, viewer):
    poll_each(world, [], [1, 2, 3], minutes=10)
    assert viewer.items("/incidents") == []


def test_offenders_are_ranked_by_outages_then_downtime(world, viewer):
    poll_each(world, [1, 2, 3, 4], [], [1, 2, 3], [3], [1, 3], [])
    rows = viewer.items("/offenders")
    assert [(r["name"], r["outages"], round(r["hours"] * 60), r["relapses"]) for r in rows] == [
        ("a-gpu-1", 3, 3, 2),
        ("a-gpu-3", 2, 4, 1),
        ("a-gpu-2", 2, 2, 1),
    ]
    assert 'data-copy="a-gpu-[1-3]"' in viewer.html("/nodes/offenders")
    world.poll(days=29)
    assert viewer.items("/offenders") == []


def test_a_host_that_fails_under_several_nodes_is_an_offender(world, viewer):
    for name in ("t-1", "t-2"):
        world.training(training(nodes=[training_node(name, "ERROR", host="h7")]))
        world.poll(minutes=1)
    row = viewer.item("/offenders", by="host")
    assert (row["name"], row["nodes"], row["outages"]) == ("h7", ["t-1", "t-2"], 2)


def test_states_that_contradict_each_other_for_a_while_are_listed(world, viewer):
    world.watch(interval=600)
    world.clusters(google.cluster(reconciling=True), google.cluster("b", reconciling=True))
    world.operations(operation("op", at(), target=f"{google.REGION}/clusters/b"))
    world.nodes(node("n-1", computeEngineDetails={"state": "TERMINATED"}), node("n-2"))
    world.poll()
    world.poll(minutes=9)
    assert viewer.items("/disagreements") == []
    world.poll(minutes=1)
    assert [(row["node"], row["description"]) for row in viewer.items("/disagreements")] == [
        (None, "The cluster is reconciling, but no operation is running"),
        ("n-1", "The node is ACTIVE, but its VM is TERMINATED"),
    ]


@pytest.mark.parametrize(
    ("samples", "minutes", "stuck"), [(3, 16, True), (3, 14, False), (2, 60, False)]
)
def test_a_step_is_stuck_only_against_enough_earlier_runs(world, viewer, samples, minutes, stuck):
    done = [("updateNodeset", "DONE")]
    earlier = [
        operation(f"o{n}", at(days=-1), done, ended=at(days=-1, minutes=5)) for n in range(samples)
    ]
    world.operations(operation("now", at(), [("updateNodeset", "IN_PROGRESS")]), *earlier)
    world.poll()
    world.poll(minutes=minutes)
    [running] = viewer.items("/operations", state="running")
    assert viewer.items("/operations/steps", operation=running["id"]) == running["steps"]
    row = viewer.item("/operations/paces")
    assert (row["usual_seconds"], row["samples"], row["stuck"]) == (300, samples, stuck)


def test_an_operation_shows_what_changed_and_the_nodes_before_and_after(world, viewer):
    def cluster(static, script, order):
        listed = google.cluster(static=static, script=script)
        partitions = [{"id": "p", "nodeSetIds": order}, {"id": "q"}]
        listed["orchestrator"]["slurm"]["partitions"] = partitions[:: 1 if order[0] == "x" else -1]
        return listed

    world.clusters(cluster(2, "echo old-secret", ["x", "y"]))
    world.nodes(*nodes(2))
    world.poll()
    world.nodes(*nodes(4, down=[3]))
    world.poll(minutes=1)
    world.clusters(cluster(4, "echo new-secret", ["y", "x"]))
    world.operations(operation("op", at(seconds=30), ended=at(seconds=90)))
    world.poll(minutes=1)
    world.clusters(cluster(9, "echo later", ["x", "y"]))
    world.poll(minutes=1)
    pk = viewer.item("/operations")["id"]
    effect = viewer.api("/operations/effect", operation=pk)
    assert [tuple(each.values()) for each in effect["differences"]] == [
        ("node set › gpu › max nodes", "changed", "2", "4"),
        ("node set › gpu › min nodes", "changed", "2", "4"),
        ("node set › gpu › startup script", "changed", None, None),
    ]
    assert viewer.items("/operations/differences", operation=pk, limit=2) == effect["differences"]
    assert "Before 0 2 0 2 After 1 3 0 4" in viewer.text(f"/operations/{pk}")


@pytest.mark.parametrize(
    ("typed", "lands_on"),
    [
        (" A-GPU-3 ", "/nodes/"),
        ("projects/p/zones/us-central1-a/instances/a-gpu-3", "/nodes/"),
        ("a", f"/{google.CLUSTER}"),
        ("fs", "/lustre/"),
        ("7f3a", "/operations/"),
        ("job-7", "/jobs?q=7"),
        ("a-gpu-[1-2]", "/nodes?q=a-gpu-%5B1-2%5D"),
    ],
)
def test_search_goes_straight_to_anything(world, viewer, typed, lands_on):
    world.fleet(*nodes(40))
    world.lustres(google.lustre())
    world.operations(operation("op-7f3a", at()))
    world.jobs(google.job(7, at()))
    world.poll()
    assert viewer.get("/search", {"q": typed}).url.startswith(lands_on)


def test_a_hostlist_past_the_limit_is_refused(viewer):
    response = viewer.get("/search", {"q": "n[1-999999999]"})
    assert (response.status_code, b"limit of 10,000" in response.content) == (400, True)
