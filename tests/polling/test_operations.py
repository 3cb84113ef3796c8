from tests.support import google
from tests.support.google import operation
from tests.support.reference import reference
from tests.support.world import at

WINDOW = ("started_after", "started_by", "finished_after", "finished_by")


def windows(viewer):
    return [tuple(step[key] for key in WINDOW) for step in viewer.item("/operations")["steps"]]


def page(viewer):
    return viewer.text(f"/operations/{viewer.item('/operations')['id']}")


def test_a_step_is_timed_by_the_polls_around_each_change(world, viewer):
    for minute, states in enumerate(
        ["WAITING WAITING", "IN_PROGRESS WAITING", "IN_PROGRESS WAITING"]
    ):
        steps = zip(["createNetwork", "createNodeset"], states.split(), strict=True)
        world.operations(operation("op", at(seconds=-10), list(steps)))
        world.poll(minutes=min(minute, 1))
    done = [("createNetwork", "DONE"), ("createNodeset", "DONE")]
    world.operations(operation("op", at(seconds=-10), done, ended=at(seconds=150)))
    world.poll(minutes=1)
    assert windows(viewer) == [
        (at(), at(minutes=1), at(minutes=2), at(seconds=150)),
        (at(minutes=2), at(seconds=150), at(minutes=2), at(seconds=150)),
    ]
    assert "1 min to 2 min" in page(viewer)
    assert "at most 30 s" in page(viewer)


def test_an_operation_that_was_over_when_first_seen_gets_no_invented_durations(world, viewer):
    world.operations(operation("op", at(hours=-2), [("createNetwork", "DONE")], ended=at(hours=-1)))
    world.poll()
    assert windows(viewer) == [(at(hours=-2), at(hours=-1), at(hours=-2), at(hours=-1))]


def test_steps_keep_their_times_when_google_reorders_them(world, viewer):
    steps = [("createNetwork", "IN_PROGRESS"), ("createNodeset", "WAITING")]
    world.operations(operation("op", at(minutes=-1), steps))
    world.poll()
    world.operations(operation("op", at(minutes=-1), steps[::-1]))
    world.poll(minutes=1)
    assert windows(viewer) == [(None,) * 4, (at(minutes=-1), at(), None, None)]


def test_a_failed_operation_shows_its_error_and_where_it_stopped(world, viewer):
    steps = [
        ("createNetwork", "DONE"),
        ("createNodeset", "IN_PROGRESS"),
        ("checkClusterHealth", "WAITING"),
    ]
    error = {"code": 8, "message": "No room"}
    world.operations(operation("op", at(hours=-1), steps, ended=at(), error=error))
    world.poll()
    assert viewer.item("/operations", state="FAILED")["error"] == "No room"
    assert "Failed during “Create node set”. No room" in page(viewer)
    assert "Check cluster health not started" in page(viewer)


def test_error_code_one_is_a_cancellation(world, viewer):
    world.operations(operation("op", at(), ended=at(), error={"code": 1}))
    world.poll()
    assert viewer.item("/operations")["state"] == "cancelled"


def test_every_step_kind_and_a_new_one_are_shown(world, viewer):
    schema = reference("upstream/hypercomputecluster.v1beta.json")["schemas"]["OperationStep"]
    kinds = [key for key in schema["properties"] if key != "state"]
    assert len(kinds) == 23
    steps = [*((kind, "DONE") for kind in kinds), ("rotateQuantumKeys", "PAUSED")]
    world.operations(operation("op", at(), steps))
    world.poll()
    assert [step["kind"] for step in viewer.item("/operations")["steps"]] == [k for k, _ in steps]
    assert "Rotate quantum keys unknown" in page(viewer)
    assert "Delete Lustre instance done" in page(viewer)


def test_an_operation_that_vanishes_while_running_has_an_unknown_outcome(world, viewer):
    world.operations(operation("op", at()), operation("old", at(days=-1), ended=at(days=-1)))
    world.poll()
    world.operations()
    world.poll(minutes=1)
    assert [row["state"] for row in viewer.items("/operations")] == ["unknown", "succeeded"]


def test_a_running_operation_goes_stale_when_it_cannot_be_seen(world, viewer):
    world.operations(operation("op", at()))
    world.poll()
    world.fail("unavailable", "operations")
    world.poll(minutes=10)
    assert viewer.item("/operations", cluster="a")["stale"]
    assert viewer.items("/operations", cluster=f"{google.REGION}/clusters/b") == []


def test_steps_are_kept_when_a_failure_comes_without_them(world, viewer):
    world.operations(operation("op", at(), [("createNodeset", "IN_PROGRESS")]))
    world.poll()
    world.operations(operation("op", at(), ended=at(seconds=30), error={"code": 8}))
    world.poll(minutes=1)
    assert "Failed during “Create node set”" in page(viewer)
