import json
from datetime import datetime, timedelta

import pytest

from fleet.simulator import DEFAULT_NODES, SECRET_MARKER, Simulator, StoryCloud
from tests.simulator.client import DIRECTOR, LUSTRE, VERTEX, get, last_segment, list_all
from tests.simulator.crawl import ANCHOR, by_id, crawl


@pytest.fixture(scope="module")
def story():
    return StoryCloud(now=ANCHOR)


@pytest.fixture(scope="module")
def present(story):
    return crawl(story)


@pytest.fixture(scope="module")
def simulator(story):
    with Simulator(story) as simulator:
        simulator.frozen_at = ANCHOR
        yield simulator


def training_nodes(found):
    statuses = [cluster["clusterStatus"] for cluster in found["training"]]
    return {node["instanceName"]: node for s in statuses for node in s.get("nodesStatus", [])}


def fallen_gpus(found):
    return [node for node in found["nodes"] if "XID 79" in node["slurmDetails"].get("reason", "")]


def step_states(operation):
    return [step["state"] for step in operation["metadata"]["progress"]["steps"]]


@pytest.mark.parametrize("nodes", [1, 2, 37, 599, DEFAULT_NODES, 601, 12_345])
def test_the_number_of_distinct_nodes_is_exact(nodes):
    found = crawl(StoryCloud(nodes, now=ANCHOR))
    assert len(by_id(found["nodes"]).keys() | training_nodes(found).keys()) == nodes
    assert len(found["clusters"]) == (20 if nodes > 10_000 else 5)


def test_an_answer_does_not_depend_on_earlier_requests(present):
    again = StoryCloud(now=ANCHOR)
    crawl(again, ANCHOR + timedelta(days=3))
    assert crawl(again) == present


def test_another_seed_tells_the_same_story_with_other_details(present):
    other = crawl(StoryCloud(seed=2, now=ANCHOR))
    assert other["nodes"] != present["nodes"]
    assert fallen_gpus(other) == fallen_gpus(present)


def test_the_moments_are_few_ordered_and_in_the_last_four_weeks(story):
    assert 25 <= len(story.moments) <= 40
    assert story.moments == sorted(story.moments)
    assert ANCHOR - timedelta(days=28) < story.moments[0] < story.moments[-1] < ANCHOR


def test_nothing_is_dated_after_the_moment_at_which_it_is_served(story):
    at = ANCHOR - timedelta(days=28)
    found = crawl(story, at)
    del found["lustres"]  # Maintenance is announced ahead.
    dates = [word for word in json.dumps(found).split('"') if word[:2] + word[-1:] == "20Z"]
    assert datetime.fromisoformat(max(dates)) <= at


def test_fourteen_gpus_fall_off_the_bus_within_three_minutes(story, present):
    assert not fallen_gpus(crawl(story, ANCHOR - timedelta(minutes=43)))
    assert fallen_gpus(crawl(story, ANCHOR - timedelta(minutes=39))) == fallen_gpus(present)
    assert len(fallen_gpus(present)) == 14


def test_the_running_update_changed_the_size_a_script_and_a_label(story, present):
    [running] = [each for each in present["operations"] if not each.get("done")]
    assert last_segment(running["metadata"]["target"]) == "train-a"
    assert step_states(running) == ["DONE", "IN_PROGRESS", "WAITING", "WAITING"]
    before = by_id(crawl(story, ANCHOR - timedelta(hours=1))["clusters"])["train-a"]
    after = by_id(present["clusters"])["train-a"]
    old, new = (cluster["orchestrator"]["slurm"]["nodeSets"][0] for cluster in (before, after))
    assert (old["staticNodeCount"], new["staticNodeCount"]) == ("176", "192")
    assert old["computeInstance"]["startupScript"] != new["computeInstance"]["startupScript"]
    assert before["labels"] != after["labels"]


def test_a_failed_and_a_cancelled_operation_stay_where_they_stopped(present):
    stopped = {each["error"]["code"]: each for each in present["operations"] if "error" in each}
    assert stopped.keys() == {1, 8}
    assert step_states(stopped[8]) == ["DONE", "IN_PROGRESS", "WAITING", "WAITING"]


def test_clusters_come_and_go(story, present):
    before = crawl(story, ANCHOR - timedelta(days=20))
    assert by_id(before["clusters"]).keys() ^ by_id(present["clusters"]) == {"pilot", "serve"}


def test_a_node_at_rest_has_no_vm(present):
    resting = [node for node in present["nodes"] if node["state"] == "UNPROVISIONED"]
    assert resting
    assert not any("computeEngineDetails" in node for node in resting)


def test_a_few_vms_are_listed_by_both_apis(present):
    assert len(by_id(present["nodes"]).keys() & training_nodes(present).keys()) == 4


def test_a_replaced_node_keeps_its_name_only(story, present):
    old = training_nodes(crawl(story, ANCHOR - timedelta(days=4)))["foundation-a4-5"]
    new = training_nodes(present)["foundation-a4-5"]
    assert old["instanceId"] != new["instanceId"]
    assert old["physicalHost"]["hostId"] != new["physicalHost"]["hostId"]


def test_one_subblock_has_four_nodes_in_error(present):
    nodes = training_nodes(present).values()
    bad = [
        node["physicalHost"]["subblockId"] for node in nodes if "NVLink" in node.get("detail", "")
    ]
    assert (len(bad), len(set(bad))) == (4, 1)


def test_a_get_has_the_latest_hundred_events_and_a_list_has_none(simulator):
    path = f"us-central1-{VERTEX}/projects/acme-training/locations/us-central1"
    listed = by_id(list_all(simulator, f"{path}/modelDevelopmentClusters"))["foundation"]
    assert listed["name"].startswith("projects/481516234201/")
    assert "clusterEvents" not in listed
    assert "nodesStatus" not in listed["clusterStatus"]
    assert (
        len(get(simulator, f"{path}/modelDevelopmentClusters/foundation")["clusterEvents"]) == 100
    )


def test_a_midnight_schedule_has_an_empty_start_time(present):
    assert by_id(present["training"])["distill"]["lustreExportConfig"]["startTime"] == {}


@pytest.mark.parametrize("hours", range(0, 7 * 24, 23))
def test_backups_end_the_same_way_whatever_the_anchor(hours):
    anchor = ANCHOR + timedelta(hours=hours)
    found = crawl(StoryCloud(nodes=1, now=anchor), anchor)
    latest = {
        last_segment(each["metadata"]["target"]): each["metadata"] for each in found["exports"]
    }
    age = {
        name: anchor - datetime.fromisoformat(each["createTime"]) for name, each in latest.items()
    }
    transfers = {name: each["operationMetadata"] for name, each in latest.items()}
    assert timedelta(hours=6) < age["ckpt"] == age["datasets"] < timedelta(hours=9)
    assert "objectsFailedCount" not in transfers["ckpt"]["counters"]
    assert "objectsFailedCount" in transfers["datasets"]["counters"]
    assert age["features"] == age["ckpt"] + timedelta(days=1)
    assert transfers["corpus"]["destinationGcsPath"]["uri"].startswith("gs://acme-partner-share/")
    assert "scratch" not in latest


def test_jobs_are_in_every_state(present):
    assert len({job["state"] for job in present["jobs"]}) == 11


@pytest.mark.parametrize("kind", ["clusters", "operations", "training", "jobs"])
def test_the_secret_marker_is_there_to_be_leaked(present, kind):
    assert SECRET_MARKER in json.dumps(present[kind])


def test_the_fleet_keeps_moving_a_year_on(story):
    later = ANCHOR + timedelta(days=365)
    first, soon, then = (crawl(story, later + timedelta(seconds=s)) for s in (0, 20, 1800))
    assert [n["slurmDetails"] for n in first["nodes"]] != [n["slurmDetails"] for n in soon["nodes"]]
    assert by_id(then["operations"]).keys() - by_id(first["operations"])
    assert by_id(then["jobs"]).keys() - by_id(first["jobs"])


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        (f"{DIRECTOR}/projects/other/locations", "CONSUMER_INVALID"),
        (f"{LUSTRE}/projects/acme-serving/locations/-/instances", "SERVICE_DISABLED"),
    ],
)
def test_unknown_projects_and_disabled_apis_are_refused(simulator, path, reason):
    assert get(simulator, path)["error"]["details"][0]["reason"] == reason


def test_one_region_does_not_offer_training_clusters(simulator):
    parent = f"europe-west2-{VERTEX}/projects/acme-training/locations/europe-west2"
    assert get(simulator, f"{parent}/modelDevelopmentClusters")["error"]["code"] == 400


def test_whatever_is_listed_can_be_got(simulator, present):
    operation, job = present["operations"][0], present["jobs"][0]
    assert get(simulator, f"{DIRECTOR}/{operation['name']}") == operation
    assert get(simulator, f"us-central1-{VERTEX}/{job['name']}") == job
