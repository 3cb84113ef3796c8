import json

import pytest

from fleet.simulator import Fault
from tests.simulator.client import DIRECTOR, get, list_all, request

NODES = f"{DIRECTOR}/projects/p/locations/us-central1/clusters/a/nodes"
TWO = [{"name": "a-0"}, {"name": "a-1"}]


@pytest.fixture(autouse=True)
def two_nodes(cloud):
    cloud.put(NODES, TWO)


def test_a_fault_lets_some_through_then_strikes_a_number_of_times(simulator):
    simulator.inject(Fault("unavailable", after=1, times=2))
    assert ["error" in get(simulator, NODES) for _ in range(4)] == [False, True, True, False]


def test_a_fault_strikes_only_matching_requests(simulator):
    simulator.inject(Fault("not_found", path=r"/nodes\?pageSize=1"))
    assert get(simulator, NODES) == {"nodes": TWO}
    assert get(simulator, NODES, pageSize=1)["error"]["code"] == 404


@pytest.mark.parametrize(
    ("kind", "code", "reason"),
    [
        ("quota", 429, "RATE_LIMIT_EXCEEDED"),
        ("service_disabled", 403, "SERVICE_DISABLED"),
        ("permission_denied", 403, "IAM_PERMISSION_DENIED"),
    ],
)
def test_a_refusal_gives_its_reason(simulator, kind, code, reason):
    simulator.inject(Fault(kind))
    error = get(simulator, NODES)["error"]
    assert (error["code"], error["details"][0]["reason"]) == (code, reason)


def test_a_denial_names_the_missing_permission(simulator):
    simulator.inject(Fault("permission_denied"))
    [info] = get(simulator, NODES)["error"]["details"]
    assert info["metadata"]["permission"] == "hypercomputecluster.nodes.list"


def test_a_quota_error_says_when_to_retry(simulator):
    simulator.inject(Fault("quota", seconds=30))
    with request(simulator, NODES) as response:
        assert response.headers["Retry-After"] == "30"


@pytest.mark.parametrize("kind", ["html", "truncated", "empty_body"])
def test_a_malformed_answer_claims_success(simulator, kind):
    simulator.inject(Fault(kind))
    with request(simulator, NODES) as response:
        assert response.status == 200
        with pytest.raises(json.JSONDecodeError):
            json.load(response)


def test_a_partial_listing_says_what_was_unreachable(simulator):
    simulator.inject(Fault("unreachable"))
    page = get(simulator, NODES)
    assert page["nodes"] == TWO[:1]
    assert page["unreachable"]


def test_a_looping_token_leads_to_itself(simulator):
    simulator.inject(Fault("token_loop"))
    token = get(simulator, NODES)["nextPageToken"]
    assert get(simulator, NODES, pageToken=token)["nextPageToken"] == token


def test_an_empty_page_is_followed_by_the_data(simulator):
    simulator.inject(Fault("empty_page"))
    assert list(get(simulator, NODES)) == ["nextPageToken"]
    assert list_all(simulator, NODES) == TWO


def test_a_hang_outlasts_the_client(simulator):
    simulator.inject(Fault("hang"))
    with pytest.raises(TimeoutError), request(simulator, NODES, timeout=0.05):
        pass


def test_a_trickle_keeps_sending_without_saying_anything(simulator):
    simulator.inject(Fault("trickle"))
    with request(simulator, NODES) as response:
        assert response.read(2) == b"  "


@pytest.mark.parametrize("kind", ["hang", "trickle"])
def test_a_delay_of_a_given_length_ends_in_the_answer(simulator, kind):
    simulator.inject(Fault(kind, seconds=0.01))
    assert get(simulator, NODES) == {"nodes": TWO}


def test_a_disconnect_sends_nothing(simulator):
    simulator.inject(Fault("disconnect"))
    with pytest.raises(ConnectionError):
        get(simulator, NODES)


def test_an_oversized_answer_passes_64_mebibytes(simulator):
    simulator.inject(Fault("oversized"))
    with request(simulator, NODES) as response:
        assert sum(map(len, iter(lambda: response.read(2**20), b""))) > 64 * 2**20
