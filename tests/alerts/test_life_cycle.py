import pytest

from fleet.actions.sources import remove_source, set_paused
from fleet.alerts import evaluation
from fleet.alerts.judgement import judge
from fleet.domain.roles import COMMAND_LINE
from fleet.store.models import Rule
from fleet.store.pulses import Duty, take_turn
from tests.support import google
from tests.support.google import nodes
from tests.support.world import at


@pytest.fixture
def fleet(world, pager):
    def poll(down, **after):
        world.fleet(*nodes(8, down=down))
        pager.round(**after or {"minutes": 1})

    poll([])
    return poll


def test_an_alert_says_what_was_lost_and_then_resolves(pager, fleet, world):
    pager.rule(threshold=3)
    world.operations(google.operation("operation-1-7f3a9c", at()))
    fleet([1, 2])
    assert pager.states() == []
    fleet([1, 2, 3])
    [alert] = pager.receiver.requests[0].json["data"]["alerts"]
    assert (
        alert["summary"]
        == "3 of 8 nodes out in a (24 GPUs), “XID 79”, a-gpu-[1-3], during update 7f3a9c"
    )
    assert alert == pager.admin.item("/alerts")
    assert alert["summary"] in pager.admin.text(alert["url"])
    fleet([1, 2, 3, 4])
    fleet([])
    assert pager.heard == ["firing", "resolved"]


def test_it_must_hold_without_a_break_before_it_fires(pager, fleet):
    pager.rule(for_seconds=120)
    seen = []
    for down in ([1], [1], [], [1], [1], [1]):
        fleet(down)
        seen.append(pager.states())
    assert seen == [["pending"], ["pending"], [], ["pending"], ["pending"], ["firing"]]


def test_it_keeps_firing_through_a_flap(pager, fleet):
    pager.rule(keep_firing_seconds=120)
    for down in ([1], [], [], [1], [], []):
        fleet(down)
    assert pager.heard == ["firing"]
    fleet([])
    assert pager.heard == ["firing", "resolved"]


def test_blindness_neither_resolves_nor_fires(pager, fleet, world):
    pager.rule()
    pager.rule(name="slow", for_seconds=600)
    fleet([1])
    world.fail("unavailable")
    for _ in range(3):
        fleet([], minutes=10)
    assert sorted(pager.states()) == ["firing", "pending"]
    world.recover()
    fleet([1])
    assert pager.heard == ["firing"]


def test_a_source_that_goes_blind_raises_one_alert_unless_it_is_paused(pager, world):
    pager.rule("source_blind")
    world.clusters(*map(google.cluster, "abc"))
    pager.round()
    world.fail("unavailable")
    pager.round(minutes=1)
    assert pager.summaries() == []
    pager.round(minutes=3)
    [summary] = pager.summaries()
    assert "Cluster Director clusters, nodes" in summary
    assert "HTTP 503" in summary
    set_paused(COMMAND_LINE, "p", paused=True)
    pager.round(minutes=10)
    assert pager.heard == ["firing", "resolved"]


def test_removing_a_source_closes_its_alerts_at_once(pager, fleet):
    pager.rule(keep_firing_seconds=3600)
    fleet([1])
    remove_source(COMMAND_LINE, "p")
    pager.round(seconds=1)
    assert pager.heard == ["firing", "resolved"]


def test_deleting_a_rule_resolves_its_alerts(pager, fleet):
    rule = pager.rule()
    fleet([1])
    pager.admin.send(f"/rules/{rule['id']}", method="DELETE")
    fleet([1])
    assert (pager.heard, pager.states()) == (["firing", "resolved"], ["resolved"])


def test_reminders_go_on_until_someone_acknowledges(pager, fleet):
    pager.rule(remind_seconds=120)
    for _ in range(3):
        fleet([1])
    assert pager.heard == ["firing"] * 2
    assert (
        pager.admin.send(f"/alerts/{pager.admin.item('/alerts')['id']}/acknowledge").status_code
        == 204
    )
    for _ in range(3):
        fleet([1])
    assert pager.heard == ["firing"] * 2


def test_a_silence_mutes_messages_not_state_and_what_still_fires_is_announced(pager, fleet):
    pager.rule()
    pager.create("/silences", cluster="A", ends_at=at(minutes=5), comment="Firmware")
    for down in ([1], [], [2]):
        fleet(down)
    assert (pager.states(), pager.heard) == (["firing", "resolved"], [])
    fleet([2])
    assert pager.heard == ["firing"]


def test_silencing_a_node_set_mutes_what_its_nodes_alone_bring_about(pager, world):
    pager.rule(threshold=2)
    pager.create("/silences", nodeset="cpu", hours=1, comment="Firmware")
    planned = [google.node(f"c-{n}", "DOWN", nodeset="cpu") for n in range(3)]
    for down, heard in [([1], []), ([1, 2], ["firing"])]:
        world.fleet(*nodes(8, down), *planned)
        pager.round(minutes=1)
        assert (pager.states(), pager.heard) == (["firing"], heard)


def test_planned_work_that_is_over_when_its_silence_ends_wakes_nobody(pager, fleet):
    pager.rule(keep_firing_seconds=180)
    pager.create("/silences", ends_at=at(minutes=4), comment="Firmware")
    for down in ([1], [], [], [], []):
        fleet(down)
    assert (pager.states(), pager.heard) == (["resolved"], [])


def test_a_silence_covers_only_its_scope(pager, fleet):
    pager.rule()
    other = pager.rule(name="other", enabled=False)
    for scope in ({"cluster": "b"}, {"project": "q"}, {"label": "env=dev"}, {"rule": other["id"]}):
        pager.create("/silences", hours=1, comment="Elsewhere", **scope)
    fleet([1])
    assert pager.heard == ["firing"]


@pytest.mark.parametrize(
    ("scope", "fires"),
    [
        ({"label": "env=prod"}, True),
        ({"label": "Env: prod"}, True),
        ({"label": "env=dev"}, False),
        ({"project": "q"}, False),
        ({"nodeset": "cpu"}, False),
    ],
)
def test_a_rule_covers_only_its_scope(pager, world, scope, fires):
    pager.rule(**scope)
    world.clusters(google.cluster(labels={"env": "prod"}))
    world.nodes(*nodes(2, down=[0]))
    pager.round()
    assert bool(pager.summaries()) is fires


def test_the_rule_form_previews_the_last_thirty_days(pager, fleet):
    for down in ([1], [], [1, 2], [1, 2], [], [3]):
        fleet(down)

    def previewed(**fields):
        return pager.admin.post(
            "/alerts/rules/preview", {"condition": "nodes_out", **fields}
        ).content.decode()

    assert "fired 3 times, for 3 min" in previewed()
    assert "fired 1 time, for 2 min" in previewed(threshold="2")
    assert "fired 1 time, for 30 s" in previewed(for_seconds="90")
    assert "fired 1 time, for 5 min" in previewed(keep_firing_seconds="300")


def test_an_alert_that_fired_before_a_silence_is_announced_again_after_it(pager, fleet):
    pager.rule()
    fleet([1])
    pager.create("/silences", ends_at=at(minutes=4), comment="Looking into it")
    fleet([1])
    fleet([1])
    assert pager.heard == ["firing", "firing"]


def test_only_an_alert_that_was_announced_is_announced_as_resolved(pager, world):
    pager.rule()
    pager.create("/silences", cluster="b", hours=1, comment="Firmware")
    world.clusters(google.cluster("a"), google.cluster("b"))
    for down in ([0], []):
        for cluster in "ab":
            world.nodes(*nodes(2, down), cluster=cluster)
        pager.round(minutes=1)
    assert [len(request.json["data"]["alerts"]) for request in pager.receiver.requests] == [1, 1]


def test_a_rule_can_be_sent_back_as_it_was_read_and_its_alerts_follow_a_new_name(pager, fleet):
    rule = pager.rule()
    fleet([1])
    assert (
        pager.admin.send(f"/rules/{rule['id']}", rule | {"name": "new"}, "PUT").status_code == 200
    )
    fleet([1])
    assert (pager.admin.item("/alerts")["rule"], pager.heard) == ("new", ["firing"])


def test_an_alert_that_is_only_being_kept_firing_is_not_repeated(pager, fleet):
    pager.rule(keep_firing_seconds=600, remind_seconds=180)
    fleet([1])
    pager.create("/silences", ends_at=at(minutes=4), comment="Replacing it")
    for _ in range(5):
        fleet([])
    assert pager.heard == ["firing"]
    fleet([1])
    assert pager.heard == ["firing", "firing"]


def test_a_silenced_node_set_stays_silenced_when_fleet_goes_blind(pager, fleet, world):
    pager.rule()
    pager.create("/silences", nodeset="gpu", hours=1, comment="Firmware")
    fleet([1])
    world.fail("unavailable")
    fleet([1], minutes=10)
    assert (pager.states(), pager.heard) == (["firing"], [])


def test_a_silence_on_another_node_set_does_not_make_a_flap_news(pager, fleet):
    pager.rule(keep_firing_seconds=600)
    pager.create("/silences", nodeset="cpu", hours=1, comment="Firmware")
    for down in ([1], [], [1], [], [1]):
        fleet(down)
    assert pager.heard == ["firing"]


def test_a_rule_that_is_edited_while_it_is_checked_does_not_fire_on_its_old_meaning(
    pager, fleet, monkeypatch
):
    rule = pager.rule()

    def judge_then_edit(*args):
        judgement = judge(*args)
        pager.admin.send(f"/rules/{rule['id']}", rule | {"condition": "job_failed"}, "PUT")
        return judgement

    monkeypatch.setattr(evaluation, "judge", judge_then_edit)
    fleet([1])
    assert pager.heard == []


def test_leaving_a_region_closes_its_alerts(pager, world):
    pager.rule("operation_failed")
    world.operations(google.operation("o", at(), ended=at(), error={"code": 8, "message": "Full"}))
    pager.round()
    world.watch(locations=["europe-west4"])
    pager.round(minutes=1)
    assert pager.heard == ["firing", "resolved"]


@pytest.mark.parametrize("scope", [{"cluster": "a, b"}, {"nodeset": "gpu cpu"}, {"label": "a=b,c"}])
def test_a_scope_that_could_match_nothing_is_refused(admin, scope):
    response = admin.send("/rules", {"name": "r", "condition": "nodes_out", **scope})
    assert "give only one" in response.json()["detail"]


def test_the_rule_form_names_each_delay_once(pager):
    rule = pager.rule(for_seconds=90)
    assert '<option value="90" selected>90 s' in pager.admin.html(f"/alerts/rules/{rule['id']}")
    mistake = pager.admin.post("/alerts/rules/new", {"name": "nodes_out", "for_seconds": "0"})
    assert b">0</option>" not in mistake.content


def test_the_audit_log_shows_where_a_rule_was_made_to_go(pager):
    rule = pager.rule(severity="critical")
    pager.admin.send(f"/rules/{rule['id']}", rule | {"destinations": []}, "PUT")
    changed, created = (row["detail"] for row in pager.admin.items("/audit", q="rule"))
    assert created.endswith("critical, to hook")
    assert changed.endswith("critical, to nobody")


def test_whoever_heard_it_fire_hears_it_resolve_during_a_silence(pager, fleet):
    pager.rule()
    fleet([1])
    pager.create("/silences", hours=1, comment="Looking into it")
    fleet([])
    assert pager.heard == ["firing", "resolved"]


def test_an_alert_keeps_the_time_at_which_it_fired(pager, fleet):
    pager.rule()
    fleet([1])
    fleet([1])
    assert pager.admin.item("/alerts")["fired_at"] == at(minutes=2)


def test_switching_a_rule_off_drops_its_pending_alerts(pager, fleet):
    rule = pager.rule(for_seconds=600)
    fleet([1])
    pager.admin.send(f"/rules/{rule['id']}", rule | {"enabled": False}, "PUT")
    assert pager.states() == []


def test_rules_are_checked_again_as_soon_as_a_wait_is_over(pager, fleet, world):
    pager.rule(for_seconds=5)
    take_turn(Duty.EVALUATE, evaluation.EVERY, world.wait(minutes=1))
    fleet([1], seconds=0)
    assert take_turn(Duty.EVALUATE, evaluation.EVERY, world.wait(seconds=5))


def test_a_rule_that_cannot_be_checked_keeps_its_alerts_and_stops_no_other(pager, fleet):
    pager.rule()
    fleet([1])
    Rule.objects.update(condition="no longer known")
    pager.rule(name="other")
    fleet([1])
    assert pager.states() == ["firing", "firing"]
