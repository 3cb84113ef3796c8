"""One kit, run against every kind of destination."""

import json
import logging
from base64 import b64encode
from urllib.parse import quote

import pytest

from fleet.domain.notices import Notice
from fleet.notify.kinds import KINDS
from fleet.notify.sender import Verdict, send
from tests.notify.samples import NOW, SUMMARY, alert, deliver, resolved, strings, target_at

LIMITS = {
    "webhook": 20_000,
    "slack": 12_000,
    "google_chat": 32_000,
    "teams": 20_000,
    "pagerduty": 512_000,
    "alertmanager": 500_000,
}

pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def target(kind, receiver):
    place = f"robot:p%40ssw0rd@127.0.0.1:{receiver.port}"
    return target_at(kind, f"http://{place}/hooks/T0KENinPATH42?sig=s1gn%2Fature99")


def test_a_message_gives_the_summary_severity_rule_and_link(kind, target, receiver):
    assert deliver(kind, target).verdict is Verdict.DELIVERED

    (request,) = receiver.requests
    text = "\n".join(strings(request.json))
    assert (request.method, request.headers["Content-Type"]) == ("POST", "application/json")
    for fact in (SUMMARY, "critical", "Capacity lost", "https://fleet.example/alerts/1"):
        assert fact in text


def test_a_resolved_alert_is_delivered(kind, target):
    assert deliver(kind, target, resolved(alert())).verdict is Verdict.DELIVERED


def test_the_query_is_sent_as_typed_and_the_login_as_basic_auth(kind, target, receiver):
    deliver(kind, target)

    (request,) = receiver.requests
    assert request.path.endswith("?sig=s1gn%2Fature99")
    assert request.headers["Authorization"] == "Basic " + b64encode(b"robot:p@ssw0rd").decode()


@pytest.mark.parametrize(
    ("verdict", "statuses"),
    [
        (Verdict.DELIVERED, [200, 202, 204]),
        (Verdict.RETRY, [408, 429, 500, 503]),
        (Verdict.REJECTED, [301, 302, 307, 308, 400, 401, 404, 413]),
        (Verdict.GONE, [410]),
    ],
)
def test_the_status_decides_and_no_redirect_is_followed(kind, target, receiver, verdict, statuses):
    receiver.headers = {"Location": f"{receiver.url}/elsewhere"}
    for receiver.status in statuses:
        result = deliver(kind, target)
        assert (result.verdict, result.status) == (verdict, receiver.status)
    assert len(receiver.requests) == len(statuses)


def test_retry_after_is_read_and_capped(kind, target, receiver):
    receiver.status = 429
    waits = {
        "30": 30,
        "1.5": 1.5,
        "9" * 400: 3600,
        "Sun, 01 Mar 2026 03:02:00 GMT": 120,
        "Sun, 01 Mar 2020 03:02:00 GMT": 0,
        "-5": 0,
        "nan": 0,
        "": 0,
    }
    for header, seconds in waits.items():
        receiver.headers = {"Retry-After": header}
        assert deliver(kind, target).retry_after == pytest.approx(seconds, abs=0.2)


def test_many_alerts_are_all_batched_in_order_within_the_limit(kind, target):
    alerts = [alert(number) for number in range(1500)]

    batches = KINDS[kind].batches(alerts)

    assert [each for batch in batches for each in batch] == alerts
    for batch in batches:
        request = KINDS[kind].render(Notice("n", NOW, batch), target.secret, NOW)
        assert len(request.body) <= LIMITS[kind]


def test_no_alerts_make_no_batch(kind):
    assert KINDS[kind].batches([]) == []


@pytest.mark.parametrize("character", ["x", "&", "🔥", '"', "{", "x\x01"])
def test_huge_text_is_cut_to_the_limit_and_says_so(kind, target, receiver, character):
    huge = character * 30_000

    result = deliver(kind, target, alert(rule=huge, subject=huge, summary=huge))

    (request,) = receiver.requests
    assert result.verdict is Verdict.DELIVERED
    assert len(request.body) <= LIMITS[kind]
    assert b"more characters" in request.body
    assert b"https://fleet.example/alerts/1" in request.body


def test_hostile_text_cannot_change_the_shape_of_the_message(kind, target, receiver):
    hostile = '"}], "injected": [{"\\\r\nX-Injected: 1\x00'
    deliver(kind, target)
    deliver(kind, target, alert(rule=hostile, subject=hostile, summary=hostile))

    calm, attacked = receiver.requests
    assert len(strings(attacked.json)) == len(strings(calm.json))
    assert attacked.headers.keys() == calm.headers.keys()


@pytest.mark.parametrize(
    "echo",
    [str, str.upper, lambda text: quote(text, safe=""), lambda text: json.dumps(text.split("/"))],
    ids=["as it is", "in capitals", "percent-encoded", "in pieces"],
)
def test_no_secret_is_kept_or_logged_when_the_receiver_echoes_it(
    kind, target, receiver, caplog, echo
):
    caplog.set_level(logging.DEBUG)
    basic = b64encode(b"robot:p@ssw0rd").decode()
    receiver.status = 400
    receiver.reply = "Bad: " + echo(f"{target.url} {target.secret} {basic} p@ssw0rd s1gn/ature99")

    result = deliver(kind, target)

    visible = f"{result} {target} {caplog.text}".lower()
    assert result.reply.startswith("Bad: ")
    for secret in ("T0KENinPATH", "ature99", "robot", "ssw0rd", "127.0.0.1", basic):
        assert secret.lower() not in visible
    assert not target.secret or target.secret[-12:].lower() not in visible


def test_the_guard_rejects_a_private_address_when_connecting(kind, target, receiver):
    result = send(kind, target, Notice("n", NOW, (alert(),)), allow=[], now=NOW)

    assert (result.verdict, result.status) == (Verdict.REJECTED, None)
    assert "FLEET_WEBHOOK_ALLOW" in result.reply
    assert receiver.requests == []
