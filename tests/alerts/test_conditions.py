import pytest

from fleet.alerts.conditions import CONDITIONS
from fleet.alerts.defaults import install_default_rules
from fleet.store.models import Rule
from tests.support import google
from tests.support.google import export, job, lustre, node, nodes, operation, training
from tests.support.world import at

DAILY = training(lustres=["fs"], export={"startTime": {"hours": 13}})
ERROR = {"code": 8, "message": "No room"}


def earlier_runs():
    done = [("updateNodeset", "DONE")]
    return [operation(f"o{n}", at(days=-n), done, ended=at(days=-n, minutes=5)) for n in (1, 2, 3)]


def flap(world):
    for down in ([1], [], [1], []):
        world.fleet(*nodes(10, down))
        world.poll(minutes=1)


# For each condition: its threshold, what happens, and what the alert says seven hours later.
CASES = {
    "nodes_out": (2, lambda w: w.fleet(*nodes(10, [1, 2])), "2 of 10 nodes out in a"),
    "share_out": (20, lambda w: w.fleet(*nodes(10, [1, 2])), "2 of 10 nodes out in a"),
    "node_out_too_long": (6, lambda w: w.fleet(*nodes(10, [1])), "1 of 10 nodes out for over 6 h"),
    "node_starting_too_long": (
        60,
        lambda w: w.fleet(node("n-1", "POWERING_UP")),
        "starting for over 60 min: n-1",
    ),
    "below_configured": (
        0,
        lambda w: w.clusters(google.cluster(static=12)),
        "Only 10 of 12 configured",
    ),
    "repeat_offender": (2, flap, "with 2 or more outages in 28 days: a-gpu-1"),
    "operation_failed": (
        0,
        lambda w: w.operations(operation("o", at(), ended=at(), error=ERROR)),
        "failed: No room",
    ),
    "operation_too_long": (
        60,
        lambda w: w.operations(operation("o", at())),
        "running for over 60 min",
    ),
    "step_stuck": (
        3,
        lambda w: w.operations(
            operation("o", at(), [("updateNodeset", "IN_PROGRESS")]), *earlier_runs()
        ),
        "“Update node set” for 7 h, but usually takes at most 5 min (3 earlier runs)",
    ),
    "training_cluster_error": (0, lambda w: w.training(training(state="ERROR")), "t is in error"),
    "job_failed": (
        0,
        lambda w: w.jobs(job(1, at(hours=2), "FAILED", error=ERROR)),
        "job-1 failed: No room",
    ),
    "backup_failed": (
        0,
        lambda w: w.exports(export(at(hours=1), failed=2)),
        "fs failed: 2 objects failed",
    ),
    "backup_missed": (0, lambda w: None, "fs was missed"),
    "backup_unscheduled": (0, lambda w: w.training(), "No schedule backs up fs"),
    "backup_too_old": (25, lambda w: None, "fs has had no good export for over 25 h"),
    "lustre_not_active": (0, lambda w: w.lustres(lustre(state="STOPPED")), "fs is stopped"),
}


@pytest.fixture
def healthy(world):
    world.watch(interval=86_400)
    world.fleet(*nodes(10))
    world.lustres(lustre())
    world.training(DAILY)
    world.exports(export(at(hours=-23)))


def test_every_condition_has_a_test():
    assert {*CASES, "nodes_lost", "source_blind"} == set(CONDITIONS)


@pytest.mark.parametrize("condition", CASES)
def test_a_condition_is_quiet_on_a_healthy_fleet_and_fires_on_its_trouble(
    pager, world, healthy, condition
):
    threshold, trouble, said = CASES[condition]
    pager.rule(condition, threshold=threshold)
    pager.round()
    assert pager.summaries() == []
    trouble(world)
    pager.round(minutes=1)
    pager.round(hours=7)
    [summary] = pager.summaries()
    assert said in summary
    assert summary in pager.admin.text(pager.admin.item("/alerts")["url"])


@pytest.mark.parametrize("condition", CASES)
def test_no_alert_resolves_while_its_listings_fail(pager, world, healthy, condition):
    threshold, trouble, _ = CASES[condition]
    pager.rule(condition, threshold=threshold)
    pager.round()
    trouble(world)
    pager.round(minutes=1)
    pager.round(hours=7)
    world.fail("unavailable")
    pager.round(days=20)
    assert pager.states() == ["firing"]


def test_nodes_lost_counts_only_outages_that_were_seen_to_begin(pager, world):
    pager.rule("nodes_lost", threshold=2)
    for pause, down, fires in [
        (0, [0, 1], False),
        (1, [0, 1, 2], False),
        (30, range(6), False),
        (1, range(8), True),
    ]:
        world.fleet(*nodes(10, down))
        pager.round(minutes=pause)
        assert bool(pager.summaries()) is fires
    assert pager.summaries()[0].startswith("2 of 10 nodes out within 15 minutes")


def test_a_share_can_be_of_each_node_set(pager, world):
    pager.rule("share_out", threshold=50, nodeset="*")
    world.fleet(*nodes(8), node("c-1", "DOWN", nodeset="cpu"), node("c-2", nodeset="cpu"))
    pager.round()
    assert pager.summaries() == ["1 of 2 nodes out in a/cpu (8 GPUs), c-1"]


def test_a_later_success_ends_the_alert_about_a_failed_operation(pager, world):
    pager.rule("operation_failed")
    failed = operation("o1", at(), ended=at(), error=ERROR)
    world.operations(failed)
    pager.round()
    world.operations(failed, operation("o2", at(minutes=1), ended=at(minutes=2)))
    pager.round(minutes=2)
    assert pager.heard == ["firing", "resolved"]


@pytest.fixture
def defaults(pager):
    install_default_rules()
    pager.admin.send(f"/destinations/{pager.destination['id']}", method="DELETE")
    pager.destination = pager.add("hook", pager.receiver)


def test_the_first_poll_does_not_alert_on_failures_that_ended_long_ago(pager, world, defaults):
    pager.rule("job_failed")
    world.operations(operation("o", at(hours=-3), ended=at(hours=-2), error=ERROR))
    world.jobs(job(1, at(hours=-2), "FAILED"))
    pager.round()
    assert pager.states() == []


def test_preemption_and_power_saving_trigger_no_default_rule(pager, world, defaults):
    world.watch(interval=3600)
    world.clusters(google.cluster(static=20))
    world.nodes(*nodes(20))
    pager.round()
    taken = [
        node(f"a-gpu-{n}", "DOWN", "Preempted instance", provisioningModel="SPOT")
        for n in range(10)
    ]
    world.nodes(*taken, *(node(f"a-gpu-{n}", "IDLE+CLOUD+POWERED_DOWN") for n in range(10, 20)))
    for _ in range(3):
        pager.round(hours=1)
    assert pager.states() == []


def test_a_storm_of_1500_nodes_makes_one_message_for_each_rule(pager, world, defaults):
    world.clusters(*map(google.cluster, "abc"))
    for down in ([], range(500), range(500), range(500), range(500)):
        for cluster in "abc":
            world.nodes(*nodes(500, down, prefix=cluster), cluster=cluster)
        pager.round(minutes=2)
    messages = [request.json["data"]["alerts"] for request in pager.receiver.requests]
    assert [(alerts[0]["rule"], len(alerts)) for alerts in messages] == [
        ("Burst of failures", 3),
        ("A tenth of a cluster is out", 3),
    ]


def test_a_deleted_default_rule_stays_deleted(db):
    install_default_rules()
    Rule.objects.all().delete()
    install_default_rules()
    assert not Rule.objects.exists()


def test_a_node_set_that_has_lost_every_node_is_below_configured(pager, world):
    pager.rule("below_configured", nodeset="*")
    world.clusters(google.cluster(static=4))
    world.nodes(node("c-1", nodeset="cpu"))
    pager.round()
    assert pager.summaries() == ["Only 0 of 4 configured nodes working in a/gpu"]


def test_a_share_with_decimals_is_met_exactly(pager, world):
    pager.rule("share_out", threshold=8.8)
    world.fleet(*nodes(375, range(33)))
    pager.round()
    assert pager.heard == ["firing"]
