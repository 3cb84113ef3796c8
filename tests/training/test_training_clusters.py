import pytest

from tests.support import google
from tests.support.google import node, training, training_node
from tests.support.servers import serving
from tests.support.world import at


def event(minute, message="Prolog failed on t-1."):
    return {
        "eventTime": at(minutes=minute),
        "eventType": "VM_PROLOG_ERROR",
        "eventMessage": message,
    }


def test_node_states_become_statuses_under_the_project_id(world, viewer):
    states = ["RUNNING", "ERROR", "UPDATING", "PREPARING", "NEW"]
    world.training(
        training(nodes=[training_node(f"t-{n}", state) for n, state in enumerate(states)])
    )
    world.poll()
    rows = viewer.items("/nodes", cluster=f"{google.NUMBERED_REGION}/modelDevelopmentClusters/t")
    assert [row["status"] for row in rows] == ["up", "down", "maintenance", "starting", "unknown"]
    assert {(row["cluster"], row["gpus"]) for row in rows} == {(google.TRAINING, 8)}


def test_a_list_that_carries_the_nodes_needs_no_get(world, viewer, settings):
    whole = training(nodes=[training_node("t-1")], events=[event(0)])

    def answer(request):
        listing = "modelDevelopmentClusters?" in request.path
        return (
            (404, {})
            if "Clusters/" in request.path
            else (200, {"clusters": [whole]} if listing else {})
        )

    with serving(answer) as settings.FLEET_GOOGLE_ENDPOINT:
        world.poll()
    assert viewer.item("/nodes")["name"] == "t-1"
    assert viewer.item("/sources")["health"] == "ok"


def test_the_page_shows_all_that_the_api_describes(world, viewer):
    partitions = [
        {"id": "main", "nodePoolIds": ["a4"], "config": {"PriorityTier": "10"}},
        {"id": "debug"},
    ]
    cluster = training(
        nodes=[training_node("t-1")],
        orchestratorSpec={"slurmSpec": {"partitions": partitions}},
        runtime={"trainingServices": [{"name": f"{google.TRAINING}/trainingServices/tuner"}]},
    )
    cluster["clusterStatus"] |= {"state": "ERROR", "error": {"code": 9, "message": "It expired"}}
    world.training(cluster, training("k", orchestratorSpec={"kubernetesSpec": {"version": "1"}}))
    world.poll()
    page = viewer.text(f"/{google.TRAINING}")
    for expected in (
        "Error: It expired",
        "reserved us-central1-a 1–3",
        "main default a4 PriorityTier=10",
        "tuner",
    ):
        assert expected in page
    assert "Orchestrator Kubernetes" in viewer.text(f"/{google.TRAINING[:-1]}k")


def test_events_outlast_googles_latest_hundred_without_duplicates(world, viewer):
    for first in (0, 60, 60):
        world.training(
            training(nodes=[training_node("t-1")], events=map(event, range(first, first + 100)))
        )
        world.poll(minutes=1)
    assert [row["time"] for row in viewer.items("/events")] == [
        at(minutes=n) for n in range(159, -1, -1)
    ]


def test_an_event_shows_on_the_node_that_it_names(world, viewer):
    nodes = [training_node("t-1"), training_node("t-10")]
    world.training(training(nodes=nodes, events=[event(0, "Prolog failed on t-10.")]))
    world.poll()
    pages = [viewer.text(f"/nodes/{row['id']}") for row in viewer.items("/nodes")]
    assert ["Prolog failed" in page for page in pages] == [False, True]
    assert len(viewer.items("/events", q="PROLOG failed")) == 1


def test_a_replaced_vm_and_host_are_noted(world, viewer):
    for listed in (
        training_node("t-1"),
        {"instanceName": "t-1", "nodePoolId": "a4", "nodeState": "PREPARING"},
        training_node("t-1", instance_id="2", host="h2"),
    ):
        world.training(training(nodes=[listed]))
        world.poll(minutes=1)
    assert {row["message"] for row in viewer.items("/events")} == {
        "The VM of t-1 was replaced: 1 is now 2.",
        "The host of t-1 was replaced: h1 is now h2.",
    }


def test_a_bad_rack_comes_first(world, viewer):
    rack = [training_node(f"t-{n}", "ERROR", sub_block="s2") for n in (2, 3)]
    world.training(training(nodes=[training_node("t-1"), *rack]))
    world.poll()
    assert "b1 s2 2 2 b1 s1 0 1" in viewer.text(f"/{google.TRAINING}")


@pytest.mark.parametrize("first", ["director", "training", "both"])
def test_a_vm_that_both_apis_list_counts_once(world, viewer, first):
    both = [training_node("vm-1", host="h9"), training_node("t-2")]
    for step in (first, "both"):
        if step != "training":
            world.fleet(node("vm-1", "ALLOCATED"))
        if step != "director":
            world.training(training(nodes=both))
        world.poll(minutes=1)
    assert [(row["name"], row["status"], row["host"]) for row in viewer.items("/nodes")] == [
        ("t-2", "up", "h1"),
        ("vm-1", "busy", "h9"),
    ]
    assert viewer.item("/nodesets", cluster="t")["short"] == 0
    world.clusters()
    world.poll(minutes=1)
    assert viewer.api("/nodes/histogram", cluster="t")["total"] == 2


def test_only_training_operations_are_kept_with_their_progress(world, viewer):
    def operation(name, kind):
        metadata = {"@type": f"x.{kind}OperationMetadata", "progressMessage": "2 of 7 ready"}
        return {"name": f"{google.NUMBERED_REGION}/{name}", "metadata": metadata}

    world.training(training())
    world.training_operations(
        operation("modelDevelopmentClusters/t/operations/1", "UpdateModelDevelopmentCluster"),
        operation("operations/2", "DeployModel"),
    )
    world.poll()
    row = viewer.item("/operations", project="p")
    assert (row["verb"], row["target"], row["message"]) == (
        "update",
        google.TRAINING,
        "2 of 7 ready",
    )


@pytest.mark.parametrize(
    ("path", "page", "said"),
    [
        ("lustre", "/backups", "cannot list Managed Lustre instances"),
        ("customJobs", "/jobs", "cannot list Vertex AI jobs"),
        ("aiplatform.*operations", "/operations", "cannot list Vertex AI operations"),
    ],
)
def test_a_refused_api_is_named_while_the_rest_works(world, viewer, path, page, said):
    world.training(training(nodes=[training_node("t-1")]))
    world.fail("permission_denied", path)
    world.poll()
    assert said in viewer.text(page)
    assert viewer.item("/nodes")["status"] == "up"
