"""What a user may type. Nothing here opens a connection."""

import pytest

from fleet.domain.errors import UserError
from fleet.notify.kinds import KINDS, make_target
from fleet.notify.target import Target
from tests.notify.receiver import LOOPBACK
from tests.notify.samples import ROUTING_KEY

SLACK, PAGERDUTY = "slack", "pagerduty"


def test_spaces_are_stripped_and_a_name_is_not_looked_up():
    url = "https://unknown.example/hook"

    assert make_target(SLACK, f" {url}\n", "ignored", []) == Target(url, "")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "url",
    [
        "a.example/SECRET",
        "ftp://a.example/SECRET",
        "https:///SECRET",
        "https://",
        "https://a.example:SECRET/",
        "https://[SECRET/",
        "https://a..example/SECRET",
        "https://a.example/SECRET\r\nHost: b",
        "https://a.example/SECRET\x00",
        pytest.param("https://a.example/" + "SECRET" * 1000, id="too long"),
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(kind, url):
    with pytest.raises(UserError, match="The URL") as caught:
        make_target(kind, url, ROUTING_KEY, [])

    assert "secret" not in str(caught.value).lower()


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "127.1", "0x7f000001", "[::ffff:127.0.0.1]", "LOCALHOST.", "app.localhost"],
)
def test_an_evidently_private_host_is_refused_unless_allowed(host):
    with pytest.raises(UserError, match="FLEET_WEBHOOK_ALLOW"):
        make_target(SLACK, f"http://{host}/", "", [])
    assert make_target(SLACK, f"http://{host}/", "", LOOPBACK)


def test_each_webhook_gets_a_signing_secret_of_its_own():
    first, second = (make_target("webhook", "http://a.example", "", []) for _ in "12")

    assert first.secret.startswith("whsec_")
    assert first.secret != second.secret


def test_pagerduty_defaults_to_the_us_endpoint():
    target = make_target(PAGERDUTY, " ", f" {ROUTING_KEY} ", [])

    assert target == Target("https://events.pagerduty.com/v2/enqueue", ROUTING_KEY)


def test_a_routing_key_in_the_url_is_moved_out_of_it():
    target = make_target(PAGERDUTY, f"https://a.example/v2?routing_key={ROUTING_KEY}", "", [])

    assert target == Target("https://a.example/v2", ROUTING_KEY)


@pytest.mark.parametrize("key", ["", "two words", "https://a.example/"])
def test_pagerduty_needs_a_routing_key(key):
    with pytest.raises(UserError, match="routing key"):
        make_target(PAGERDUTY, "", key, [])


@pytest.mark.parametrize("ending", ["", "/", "/#/alerts", "/api/v2/alerts", "/api/v2/alerts/"])
def test_alertmanager_takes_its_base_url_or_the_full_one(ending):
    target = make_target("alertmanager", f"https://a.example/am{ending}", "", [])

    assert target.url == "https://a.example/am/api/v2/alerts"
