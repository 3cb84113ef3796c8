from datetime import timedelta
from itertools import pairwise

import pytest

from fleet.simulator import Simulator, UniformCloud
from tests.simulator.client import VERTEX, get, list_all
from tests.simulator.crawl import ANCHOR, by_id, crawl

API = f"us-central1-{VERTEX}"
JOBS = f"{API}/projects/bench-0/locations/us-central1/customJobs"


def nodes_at(cloud, seconds):
    return crawl(cloud, ANCHOR + timedelta(seconds=seconds))["nodes"]


def changed(before, after, field):
    return sum(old[field] != new[field] for old, new in zip(before, after, strict=True))


def test_nodes_are_spread_over_clusters_and_projects():
    cloud = UniformCloud(103, clusters=7, projects=3, now=ANCHOR)
    found = crawl(cloud)
    assert (len(by_id(found["nodes"])), len(found["clusters"]), len(cloud.projects)) == (103, 7, 3)


@pytest.mark.parametrize(("churn", "changes"), [(0, 0), (0.01, 5), (0.3, 150), (1, 500)])
def test_exactly_the_churn_changes_each_minute_and_two_percent_are_out(churn, changes):
    cloud = UniformCloud(500, clusters=3, churn=churn, now=ANCHOR)
    for before, after in pairwise(nodes_at(cloud, 60 * minute) for minute in range(6)):
        assert changed(before, after, "slurmDetails") == changes
        assert changed(before, after, "updateTime") == changes
        assert 9 <= sum("reason" in node["slurmDetails"] for node in after) <= 11


def test_nothing_changes_within_a_minute():
    cloud = UniformCloud(100, clusters=1, touch_all=True, now=ANCHOR)
    assert nodes_at(cloud, 60) == nodes_at(cloud, 119)


def test_touching_all_changes_every_update_time_but_no_more_statuses():
    cloud = UniformCloud(100, clusters=1, touch_all=True, now=ANCHOR)
    before, after = nodes_at(cloud, 0), nodes_at(cloud, 60)
    assert (changed(before, after, "updateTime"), changed(before, after, "slurmDetails")) == (
        100,
        1,
    )


def test_every_lustre_is_on_a_schedule_and_has_thirty_exports():
    found = crawl(UniformCloud(1, clusters=1, lustres=12, now=ANCHOR))
    mounted = [name for each in found["training"] for name in each["nodePools"][0]["lustres"]]
    assert mounted == [instance["name"] for instance in found["lustres"]]
    assert len(by_id(found["exports"])) == 12 * 30


def test_paging_lists_every_job_once():
    assert len(by_id(crawl(UniformCloud(1, clusters=1, jobs=1234, now=ANCHOR))["jobs"])) == 1234


def test_filters_pick_from_more_jobs_than_could_be_scanned():
    since = (ANCHOR - timedelta(minutes=105)).isoformat()
    with Simulator(UniformCloud(1, jobs=10**8, now=ANCHOR)) as simulator:
        running = list_all(simulator, JOBS, filter='state="JOB_STATE_RUNNING"')
        failed = list_all(
            simulator, JOBS, filter=f'state="JOB_STATE_FAILED" AND create_time>="{since}"'
        )
        assert [job["state"] for job in running] == ["JOB_STATE_RUNNING"] * 50
        assert [job["state"] for job in failed] == ["JOB_STATE_FAILED"] * 5
        assert get(simulator, f"{API}/{failed[0]['name']}") == failed[0]
