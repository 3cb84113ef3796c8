from datetime import timedelta

import pytest
from django.utils import timezone
from standardwebhooks import Webhook

from fleet.alerts import heartbeat, outbox
from fleet.alerts.evaluation import evaluate
from fleet.store.models import Alert, Delivery
from tests.notify.receiver import Receiver
from tests.support.database import everything_stored
from tests.support.google import nodes


def test_the_secret_shown_at_creation_verifies_the_message(pager, failing):
    pager.round()
    [request] = pager.receiver.requests
    verified = Webhook(pager.destination["secret"]).verify(request.body, dict(request.headers))
    assert verified["type"] == "alert.firing"


def test_a_message_is_retried_for_a_day_under_one_id(pager, world, failing):
    pager.receiver.status = 503
    pager.round()
    waits = []
    while (delivery := Delivery.objects.get()).state == "pending":
        waits.append(delivery.due_at - timezone.now())
        world.clock.shift(waits[-1])
        pager.deliver()
    assert waits[0] <= timedelta(seconds=2)
    assert max(waits) <= timedelta(minutes=15)
    assert timedelta(days=1) <= sum(waits, timedelta()) <= timedelta(days=1, minutes=15)
    assert len({request.headers["webhook-id"] for request in pager.receiver.requests}) == 1

    pager.receiver.status = 200
    pager.admin.send(f"/deliveries/{delivery.pk}/redeliver")
    pager.deliver()
    assert pager.admin.item("/deliveries")["state"] == "delivered"


def test_resolved_waits_for_firing_to_get_through(pager, world, failing):
    pager.receiver.status, pager.receiver.headers = 429, {"Retry-After": "100"}
    pager.round()
    pager.receiver.status = 200
    world.fleet(*nodes(2))
    pager.round(minutes=1)
    assert pager.heard == ["firing"]
    pager.round(minutes=1)
    assert pager.heard == ["firing", "firing", "resolved"]


def test_a_failing_receiver_delays_no_other(pager, world):
    with Receiver() as other:
        pager.rule(destinations=[pager.destination["id"], pager.add("other", other)["id"]])
        pager.receiver.status = 500
        for down in ([0], []):
            world.fleet(*nodes(2, down))
            pager.round(seconds=1)
        assert [request.json["type"] for request in other.requests] == [
            "alert.firing",
            "alert.resolved",
        ]


def test_an_alert_and_its_message_commit_together(pager, world, failing, monkeypatch):
    world.poll()
    monkeypatch.setattr(Delivery.objects, "create", lambda **fields: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        evaluate(timezone.now())
    assert not Alert.objects.exists()


def test_a_sender_that_dies_in_mid_send_loses_nothing(pager, world, failing, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "send", lambda *args, **kwargs: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            pager.round()
    pager.round(seconds=19)
    assert pager.heard == []
    pager.round(seconds=1)
    assert pager.heard == ["firing"]


def test_gone_disables_the_destination_until_it_is_tested(pager, failing):
    pager.receiver.status = 410
    pager.round()
    assert "disabled The receiver answered 410" in pager.admin.text("/alerts/destinations")
    refused = pager.admin.send(f"/deliveries/{Delivery.objects.get().pk}/redeliver")
    assert "Send it a test" in refused.json()["detail"]
    pager.receiver.status, pager.receiver.reply = 200, "thanks"
    pager.admin.send(f"/destinations/{pager.destination['id']}/test")
    pager.deliver()
    assert pager.admin.item("/destinations")["disabled_reason"] == ""
    assert pager.admin.items("/deliveries")[0]["reply"] == "thanks"


def test_alertmanager_is_reminded_every_minute_without_filling_the_log(pager, world):
    with Receiver() as manager:
        pager.rule(destinations=[pager.add("manager", manager, "alertmanager")["id"]])
        world.fleet(*nodes(2, down=[0]))
        for _ in range(7):
            pager.round(seconds=30)
        assert len(manager.requests) == 4
    assert Delivery.objects.count() == 1


def test_the_url_and_the_secret_appear_nowhere(pager, failing, caplog):
    pager.receiver.status, pager.receiver.reply = 400, "No route for /s3cret-path"
    pager.round()
    refused = pager.admin.post(
        "/alerts/destinations/new",
        {"name": "hook", "kind": "slack", "url": "http://127.0.0.1/s3cret-path"},
    )
    invalid = pager.admin.send(
        "/destinations", {"kind": "fax", "url": "http://127.0.0.1/s3cret-path"}
    )
    seen = [
        everything_stored(),
        caplog.text,
        refused.content.decode(),
        invalid.content.decode(),
        *(pager.admin.html(page) for page in ("/alerts/destinations", "/settings/audit")),
        *(str(pager.admin.items(path)) for path in ("/destinations", "/deliveries", "/audit")),
    ]
    for text in seen:
        assert "s3cret-path" not in text
        assert pager.destination["secret"] not in text


def test_another_secret_key_keeps_the_message_and_says_why(pager, failing, settings):
    right_key, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    pager.round()
    assert "secret key" in Delivery.objects.get().reply
    settings.SECRET_KEY = right_key
    pager.round(minutes=1)
    assert pager.heard == ["firing"]


def test_the_guard_is_on_by_default_and_names_its_setting(admin):
    response = admin.send(
        "/destinations", {"name": "x", "kind": "webhook", "url": "http://127.0.0.1/"}
    )
    assert (response.status_code, "FLEET_WEBHOOK_ALLOW" in response.json()["detail"]) == (400, True)


def test_the_heartbeat_stops_when_polling_or_evaluation_does(pager, world, settings):
    settings.FLEET_HEARTBEAT_URL = pager.receiver.url

    def beats():
        pager.receiver.requests.clear()
        heartbeat.beat(timezone.now())
        return len(pager.receiver.requests)

    pager.round()
    assert beats() == 1
    world.poll(minutes=2)
    assert beats() == 0
    world.fail("unavailable")
    pager.round(minutes=1)
    assert beats() == 0


def test_a_clock_that_steps_back_neither_holds_a_message_nor_hammers_the_receiver(
    pager, world, failing
):
    pager.receiver.status = 503
    world.poll()
    evaluate(timezone.now())
    world.wait(hours=-1)
    assert [outbox.deliver_next(), outbox.deliver_next()] == [True, False]
    world.wait(hours=-1)
    assert [outbox.deliver_next(), outbox.deliver_next()] == [True, False]


def test_redelivering_an_old_alert_does_not_leave_it_firing(pager, world, failing):
    pager.round()
    for down in ([], [0], []):
        world.fleet(*nodes(2, down))
        pager.round(minutes=1)
    rule = pager.admin.item("/rules")
    pager.admin.send(f"/rules/{rule['id']}", rule | {"name": "new"}, "PUT")
    pager.admin.send(f"/deliveries/{Delivery.objects.earliest('pk').pk}/redeliver")
    pager.receiver.status = 503
    pager.deliver()
    pager.receiver.status = 200
    pager.round(minutes=1)
    ids = [request.headers["webhook-id"] for request in pager.receiver.requests]
    assert ids[4:] == [ids[0], ids[0], ids[1]]


def test_a_destination_that_is_enabled_again_hears_what_still_fires(pager, failing):
    pager.receiver.status = 410
    pager.round()
    pager.receiver.status = 200
    pager.admin.send(f"/destinations/{pager.destination['id']}/test")
    pager.round(minutes=1)
    rules = [request.json["data"]["alerts"][0]["rule"] for request in pager.receiver.requests]
    assert sorted(rules[1:]) == ["Test", "nodes_out"]


def test_a_test_does_not_wait_for_an_earlier_message_to_be_retried(pager):
    for status in (503, 200):
        pager.receiver.status = status
        pager.admin.send(f"/destinations/{pager.destination['id']}/test")
        pager.deliver()
    assert [row["state"] for row in pager.admin.items("/deliveries")] == ["delivered"] * 2


def test_a_message_that_is_waiting_holds_up_no_other_rule(pager, failing):
    pager.receiver.status, pager.receiver.headers = 503, {"Retry-After": "3600"}
    pager.round()
    pager.receiver.status = 200
    pager.rule(name="other")
    pager.round(minutes=1)
    assert [row["state"] for row in pager.admin.items("/deliveries")] == ["delivered", "pending"]


def test_a_rejected_message_is_not_retried(pager, failing):
    pager.receiver.status = 400
    pager.round()
    assert pager.admin.item("/deliveries")["state"] == "failed"


def test_nothing_more_is_sent_to_a_destination_that_is_gone(pager, world, failing):
    pager.rule(name="queued")
    pager.rule(name="later", threshold=2)
    pager.receiver.status = 410
    for down in ([0], [0, 1], []):
        world.fleet(*nodes(2, down))
        pager.round(minutes=1)
    assert pager.heard == ["firing"]


def test_alertmanager_is_reminded_only_of_its_own_alerts_and_no_reminders_pile_up(pager, failing):
    with Receiver() as manager:
        manager.status = 503
        pager.rule(name="own", destinations=[pager.add("manager", manager, "alertmanager")["id"]])
        for _ in range(3):
            pager.round(minutes=1)
    assert [each.rule_name for each in Delivery.objects.filter(routine=True)] == ["own"]
    assert {request.json[0]["labels"]["alertname"] for request in manager.requests} == {"own"}
