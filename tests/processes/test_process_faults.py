"""Fleet's own processes, and the servers that they need, die, freeze and come back."""

import signal
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psycopg
import pytest

from fleet.simulator import Fault
from tests.processes.site import Receiver, broken_invariants
from tests.support.processes import eventually

pytestmark = pytest.mark.services

# Outages are written after nodes, spans and rollups, in the same transaction.
MID_WRITE = "LOCK TABLE store_outage IN EXCLUSIVE MODE"
# A sender leases its destination first. Queueing a message does not need this lock.
BEFORE_SEND = "SELECT FROM store_destination FOR NO KEY UPDATE"


def query(site, sql):
    with psycopg.connect(site.env["DATABASE_URL"]) as connection:
        return connection.execute(sql).fetchall()


@contextmanager
def held_up(site, lock):
    """Fails a node, and holds the worker at the point where it needs `lock`."""
    with psycopg.connect(site.env["DATABASE_URL"]) as holder:
        holder.execute(lock)
        site.set_down(1)
        pid = holder.info.backend_pid
        blocked = f"SELECT pid FROM pg_stat_activity WHERE {pid} = ANY(pg_blocking_pids(pid))"
        eventually(lambda: query(site, blocked))
        yield


def test_two_beats_and_three_workers_do_everything_once(shared):
    for part in ("beat", "beat", "worker", "worker", "worker"):
        shared.start(part)
    shared.serve("web")
    shared.watch()
    shared.assert_recovers()
    assert len(shared.receiver.received) == 2
    assert '"ERROR"' not in shared.logs()


def test_a_worker_killed_in_mid_write_leaves_nothing_half_done(shared, worker):
    with held_up(shared, MID_WRITE):
        worker.kill()
        worker.wait()
    assert query(shared, "SELECT DISTINCT status FROM store_node") == [("idle",)]
    assert broken_invariants(shared) == []
    shared.start("worker")
    shared.assert_recovers()


def test_a_worker_frozen_in_mid_write_loses_its_locks(shared, worker):
    with held_up(shared, MID_WRITE):
        worker.send_signal(signal.SIGSTOP)
    successor = shared.start("worker")
    shared.await_down(1)
    worker.send_signal(signal.SIGCONT)
    successor.terminate()
    shared.assert_recovers()


def test_a_worker_that_returns_after_its_lease_writes_nothing(shared, worker):
    def node_requests():
        return sum("/nodes" in each for each in shared.simulator.requests.copy())

    # The reply that it is waiting for has no failures, and will be long out of date.
    shared.simulator.inject(Fault("hang", "/nodes", seconds=3))
    before = node_requests()
    eventually(lambda: node_requests() > before)
    worker.send_signal(signal.SIGSTOP)
    shared.simulator.clear_faults()
    shared.set_down(1)
    successor = shared.start("worker")
    shared.await_down(1)
    successor.terminate()
    successor.wait()
    worker.send_signal(signal.SIGCONT)
    shared.assert_recovers()


def test_a_worker_killed_between_commit_and_send_loses_no_alert(shared, worker):
    with held_up(shared, BEFORE_SEND):
        worker.kill()
        worker.wait()
    assert query(shared, "SELECT state FROM store_delivery") == [("pending",)]
    assert not shared.receiver.received
    shared.start("worker")
    shared.assert_recovers()


def test_a_send_that_was_cut_off_is_repeated_with_the_same_id(shared, worker):
    shared.receiver.answering.clear()
    shared.set_down(1)
    shared.await_messages(1)
    worker.kill()
    worker.wait()
    shared.receiver.answering.set()
    shared.start("worker")
    shared.assert_recovers()
    first, again, _ = shared.receiver.received
    assert first == again


def test_a_hanging_receiver_delays_no_other(site):
    hanging = Receiver(site)
    hanging.answering.clear()
    site.serve("up")
    site.watch(hanging)
    site.set_down(1)
    site.await_messages(1)
    eventually(hanging.heard)
    attempts = [delivery["attempts"] for delivery in site.items("/deliveries")]
    assert 0 in attempts, "the first attempt should still hang"
    site.assert_recovers()
    hanging.answering.set()
    eventually(lambda: hanging.heard() == site.receiver.heard())


def test_redis_can_restart_empty(shared, worker, redis):
    redis.stop()
    shared.set_down(1)
    eventually(lambda: shared.items("/clusters")[0]["stale"])
    redis.start()
    shared.assert_recovers()


def test_postgres_can_restart_under_the_web_server_and_the_workers(shared, worker, postgres):
    postgres.stop()
    try:
        shared.set_down(1)
        eventually(lambda: "OperationalError" in worker.log.read_text())
        assert httpx.get(f"{shared.url}/readyz").status_code == 503
        assert httpx.get(f"{shared.url}/healthz").status_code == 200
    finally:
        postgres.start()
    assert all(shared.rest.get("/clusters").is_success for _ in range(20))
    shared.assert_recovers()


@pytest.mark.parametrize("deployment", ["site", "shared"])
def test_the_clock_can_step_back(request, deployment):
    site = request.getfixturevalue(deployment)
    offset = site.folder / "offset"
    offset.write_text("0")
    shifted = Path(__file__).with_name("shifted_clock")
    site.env |= {"PYTHONPATH": str(shifted), "CLOCK_OFFSET_FILE": str(offset)}
    site.serve("up")
    site.watch()
    offset.write_text("-3600")

    def polled_in_the_past():
        observed = datetime.fromisoformat(site.items("/clusters")[0]["observed_at"])
        return datetime.now(UTC) - observed > timedelta(minutes=59)

    eventually(polled_in_the_past)
    site.set_down(1)
    site.await_down(1)
    site.await_messages(1)
    site.set_down()
    site.await_down(0)
    site.await_messages(2)
    assert site.receiver.heard() == ["alert.firing", "alert.resolved"]
    assert broken_invariants(site) == []
    offset.write_text("0")
    eventually(lambda: not polled_in_the_past())
    assert broken_invariants(site) == []


def test_the_invariant_check_notices_each_kind_of_damage(shared, worker):
    shared.assert_recovers()
    worker.terminate()
    worker.wait()
    with psycopg.connect(shared.env["DATABASE_URL"]) as connection:
        connection.execute('UPDATE store_span SET "end" = "end" + 1')
        connection.execute('UPDATE store_outage SET "end" = NULL')
        connection.execute("UPDATE store_node SET state = 'FAILED'")
        connection.execute("UPDATE store_rollup SET idle = idle + 1000")
    found = " ".join(broken_invariants(shared))
    for damage in ("overlap", "open outages", "stores the counts", "in rollups"):
        assert damage in found
