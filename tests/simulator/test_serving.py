import pytest

from fleet.simulator import Fault, Simulator
from tests.simulator.client import DIRECTOR, VERTEX, connect, get, list_all, request

CLUSTERS = f"{DIRECTOR}/projects/p/locations/us-central1/clusters"
REGION = f"us-central1-{VERTEX}/projects/p/locations/us-central1"
SEVEN = [{"name": f"clusters/c{number}"} for number in range(7)]


def test_a_collection_that_was_never_put_is_an_empty_object(simulator):
    assert get(simulator, CLUSTERS) == {}


def test_pages_add_up_to_the_collection(simulator, cloud):
    cloud.put(CLUSTERS, SEVEN)
    assert list_all(simulator, CLUSTERS, pageSize=2) == SEVEN
    assert len(simulator.requests) == 4


def test_the_page_size_is_capped(simulator, cloud):
    cloud.put(CLUSTERS, SEVEN)
    assert get(simulator, CLUSTERS, pageSize=1000)["clusters"] == SEVEN[:3]


@pytest.mark.parametrize("query", [{"pageSize": -1}, {"pageToken": "stale"}])
def test_bad_paging_is_an_invalid_argument(simulator, query):
    assert get(simulator, CLUSTERS, **query)["error"]["status"] == "INVALID_ARGUMENT"


def test_locations_are_the_regions_that_were_put(simulator, cloud):
    cloud.put(CLUSTERS, [])
    assert list_all(simulator, f"{DIRECTOR}/projects/p/locations") == [
        {"name": "projects/p/locations/us-central1", "locationId": "us-central1"}
    ]
    assert get(simulator, f"{VERTEX}/projects/p/locations") == {}


def test_a_misspelt_collection_cannot_be_put(cloud):
    with pytest.raises(ValueError, match="not a collection"):
        cloud.put(f"{REGION}/clusters", [])


def test_a_vertex_host_serves_only_its_own_region(simulator):
    path = f"us-east1-{VERTEX}/projects/p/locations/us-central1/customJobs"
    assert get(simulator, path)["error"]["code"] == 404


def test_only_a_get_has_the_nodes_and_events_of_a_training_cluster(simulator, cloud):
    name = "projects/123/locations/us-central1/modelDevelopmentClusters/t"
    status = {"state": "RUNNING", "nodesStatus": [{}]}
    cluster = {"name": name, "clusterStatus": status, "clusterEvents": [{}]}
    path = f"{REGION}/modelDevelopmentClusters"
    cloud.put(path, [cluster])
    assert list_all(simulator, path) == [{"name": name, "clusterStatus": {"state": "RUNNING"}}]
    assert get(simulator, f"{path}/t") == get(simulator, f"us-central1-{VERTEX}/{name}") == cluster
    assert get(simulator, f"{path}/other")["error"]["code"] == 404


@pytest.mark.parametrize(
    ("job_filter", "expected"),
    [
        ("", "abc"),
        ('state="A"', "a"),
        ('state!="A" AND state != "B"', "c"),
        ('create_time>"2027-01-02T00:00:00Z"', "c"),
        ('create_time>="2027-01-02T00:00:00Z"', "bc"),
        ('state="A" OR create_time>"2027-01-02T00:00:00Z"', "ac"),
        ('state="A" OR state="B" AND state!="A"', "b"),
        ('state="A" OR (state="B" AND state!="A")', "ab"),
    ],
)
def test_jobs_are_filtered(simulator, cloud, job_filter, expected):
    jobs = [
        {"name": name, "state": name.upper(), "createTime": f"2027-01-0{day}T00:00:00Z"}
        for day, name in enumerate("abc", start=1)
    ]
    cloud.put(f"{REGION}/customJobs", jobs)
    found = list_all(simulator, f"{REGION}/customJobs", filter=job_filter)
    assert "".join(job["name"] for job in found) == expected


@pytest.mark.parametrize(
    "job_filter", ['update_time>"2027-01-01T00:00:00Z"', "state=", '(state="A"', 'state="A" x']
)
def test_an_unsupported_filter_is_an_invalid_argument(simulator, job_filter):
    assert get(simulator, f"{REGION}/customJobs", filter=job_filter)["error"]["code"] == 400


def test_stopping_closes_kept_connections(cloud):
    simulator = Simulator(cloud)
    with connect(simulator) as connection:
        with simulator:
            for _ in range(2):
                connection.request("GET", f"/{CLUSTERS}")
                assert connection.getresponse().read() == b"{}"
        assert connection.sock.recv(1) == b""


def test_the_clock_is_frozen_and_released_over_http(simulator):
    with request(simulator, "_simulator/clock", "POST", '{"now": "2027-01-01T00:00:00Z"}'):
        assert simulator.frozen_at.isoformat() == "2027-01-01T00:00:00+00:00"
    with request(simulator, "_simulator/clock", "POST", '{"now": null}'):
        assert simulator.frozen_at is None


def test_faults_are_injected_and_cleared_over_http(simulator):
    with request(simulator, "_simulator/faults", "POST", '{"kind": "unavailable"}'):
        assert get(simulator, CLUSTERS)["error"]["code"] == 503
    with request(simulator, "_simulator/faults", "DELETE"):
        assert get(simulator, CLUSTERS) == {}


@pytest.mark.parametrize(
    ("control", "body", "complaint"),
    [
        ("clock", '{"now": "2027-01-01T00:00:00"}', "timezone"),
        ("clock", "{}", "now"),
        ("clock", "noon", "malformed"),
        ("faults", '{"kind": "flood"}', "flood"),
        ("faults", '{"kind": "hang", "path": "("}', "regular expression"),
        ("faults", '{"kind": "hang", "times": -1}', "negative"),
        ("faults", '{"kind": "hang", "count": 1}', "count"),
        ("weather", "{}", "no such control"),
    ],
)
def test_bad_control_input_is_explained(simulator, control, body, complaint):
    with request(simulator, f"_simulator/{control}", "POST", body) as response:
        assert response.status == 400
        assert complaint in response.read().decode()


def test_a_fault_of_an_unknown_kind_cannot_be_made():
    with pytest.raises(ValueError, match="unavailable, quota"):
        Fault("flood")
