"""Google misbehaves while a real worker polls it every second."""

from datetime import UTC, datetime, timedelta

import pytest

from fleet.ingest.rounds import POLLERS
from fleet.simulator import Fault
from tests.processes.site import NODES, broken_invariants
from tests.support import google
from tests.support.processes import eventually

pytestmark = pytest.mark.services


# At the default interval, ten minutes are ten polls. Each fault lasts at least ten intervals.
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault("hang", "/nodes", times=1), "did not answer"),
        (Fault("trickle", "/nodes", times=1), "did not answer"),
        (Fault("quota", "/nodes", seconds=1), "HTTP 429"),
        (Fault("unavailable", "/nodes"), "HTTP 503"),
        (Fault("oversized", "/nodes"), "larger than the limit"),
    ],
    ids=["hang", "trickle", "429", "503", "oversized"],
)
def test_a_failing_api_resolves_no_alert_and_leaves_unknown_time(site, fault, cause):
    def blind_for():
        return datetime.now(UTC) - datetime.fromisoformat(site.items("/clusters")[0]["observed_at"])

    up = site.serve("up")
    site.watch()
    site.set_down(1)
    site.await_messages(1)
    site.simulator.inject(fault)
    # A listing is dated by its start, and the first good one may have been retrying for 3 seconds.
    eventually(lambda: blind_for() > timedelta(seconds=15))
    assert site.get("/nodes/histogram")["counts"]["unknown"] == NODES
    eventually(lambda: cause in up.log.read_text())
    assert site.receiver.heard() == ["alert.firing"]
    site.simulator.clear_faults()
    site.assert_recovers()
    assert site.items("/reports/availability")[0]["unknown_hours"] > NODES * 10 / 3600


def test_hanging_feeds_of_one_project_do_not_stop_those_of_another(site):
    site.serve("up")
    site.watch()
    site.simulator.inject(Fault("hang", "projects/stuck/"))
    regions = [f"us-east{number}" for number in range(1, 3 * POLLERS)]
    site.post("/sources", project="stuck", locations=regions, interval=1)
    eventually(lambda: any("/stuck/" in each for each in site.simulator.requests.copy()))
    for down in ([1], []):
        site.set_down(*down)
        site.await_down(len(down), seconds=10)
        site.await_messages(2 - len(down))
    assert broken_invariants(site) == []


def test_a_nul_byte_and_a_megabyte_in_a_reason_are_stored_and_announced(shared, worker):
    shared.set_down(1, reason="XID\0 79 " + "x" * 2**20)
    shared.await_messages(1)
    [node] = eventually(lambda: shared.items("/nodes", status="down"))
    assert node["reason"].startswith("XID\ufffd 79 xxx")
    assert len(node["reason"]) < 10_000
    shared.assert_recovers()


def test_a_cluster_can_be_deleted_and_created_again_under_its_name(shared, worker):
    shared.set_down(1)
    shared.await_messages(1)
    shared.put_cluster()
    shared.await_messages(2)
    assert shared.get("/nodes/histogram")["total"] == 0

    shared.put_cluster(google.cluster(createTime="2026-06-01T00:00:00Z"))
    shared.await_down(1)
    shared.await_messages(3)
    assert shared.receiver.heard() == ["alert.firing", "alert.resolved", "alert.firing"]
    assert shared.get("/nodes/histogram")["total"] == NODES
    assert sorted(outage["end"] is None for outage in shared.items("/outages")) == [False, True]
    assert broken_invariants(shared) == []
