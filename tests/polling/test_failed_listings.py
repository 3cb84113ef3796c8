from datetime import timedelta

import pytest
from django.utils import timezone

from fleet.domain.feeds import FeedKind
from fleet.gcp import client, transport
from fleet.store.models import Feed
from tests.support import google
from tests.support.database import writes
from tests.support.google import node, nodes
from tests.support.servers import serving


@pytest.fixture(autouse=True)
def polled(world, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    world.fleet(*nodes(5))
    world.poll()
    world.fleet(*nodes(3, down=[0]))


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ("unavailable", "unavailable"),
        ("disconnect", "unavailable"),
        ("quota", "quota"),
        ("service_disabled", "service_disabled"),
        ("permission_denied", "permission_denied"),
        ("not_found", "not_offered"),
        ("html", "malformed"),
        ("truncated", "malformed"),
        ("empty_body", "malformed"),
        ("token_loop", "malformed"),
        ("oversized", "malformed"),
        ("unreachable", "partial"),
    ],
)
def test_a_listing_that_fails_on_its_second_page_changes_nothing(world, viewer, fault, problem):
    before = viewer.items("/nodes")
    world.fail(fault, "/nodes", after=1)
    with writes() as tables:
        world.poll(minutes=1)
    assert set(tables) == {"feed"}
    assert viewer.items("/nodes") == before
    failing = viewer.item("/feeds", health="failing")
    assert (failing["kind"], failing["problem"]) == (FeedKind.DIRECTOR_NODES, problem)
    assert failing["remedy"].replace("`", "") in viewer.text("/")


@pytest.mark.parametrize(
    "body",
    [
        *(b"[]", b"null", b"\xff", b'{"clusters": 1}', b'{"nodes": [{}]}'),
        *(b'{"error": {"code": 503}}', b'{"nodes": [], "error": {"code": 503}}'),
    ],
)
def test_json_that_is_not_the_listing_does_not_read_as_empty(world, viewer, settings, body):
    with serving(lambda request: (200, body)) as settings.FLEET_GOOGLE_ENDPOINT:
        world.poll(minutes=1)
    assert viewer.api("/nodes/histogram")["total"] == 5
    assert world.feed(FeedKind.DIRECTOR_NODES).problem == "malformed"


@pytest.mark.parametrize("fault", ["hang", "trickle"])
def test_a_slow_reply_is_given_up_on(world, monkeypatch, fault):
    monkeypatch.setattr(transport, "REQUEST_SECONDS", 0.5)
    world.fail(fault, "/nodes")
    world.poll(minutes=1)
    assert world.feed(FeedKind.DIRECTOR_NODES).problem == "timeout"


def test_a_listing_has_a_deadline_as_a_whole(world, monkeypatch):
    seconds = iter(range(0, 10**6, 100))
    monkeypatch.setattr(client, "monotonic", lambda: next(seconds))
    world.poll(minutes=1)
    assert "longer than 180 s" in world.feed(FeedKind.DIRECTOR_NODES).cause


def test_an_empty_page_with_a_token_is_followed_to_the_end(world, viewer):
    world.fail("empty_page", "/nodes")
    world.poll(minutes=1)
    assert viewer.api("/nodes/histogram")["total"] == 3


def test_a_long_page_token_is_still_sent_with_get(world, settings):
    seen = []

    def answer(request):
        seen.append((request.command, "pageToken" in request.path))
        return 200, {} if "pageToken" in request.path else {"nextPageToken": "t" * 3000}

    with serving(answer) as settings.FLEET_GOOGLE_ENDPOINT:
        world.poll(minutes=1)
    assert set(seen) == {("GET", False), ("GET", True)}


def test_a_passing_error_is_retried_within_the_poll(world, viewer, pauses):
    world.fail("unavailable", "/nodes", times=2)
    world.poll(minutes=1)
    assert len(pauses) == 2
    assert viewer.api("/nodes/histogram")["total"] == 3


def test_a_short_retry_after_is_waited_out(world, pauses):
    world.fail("quota", "/nodes", times=1, seconds=7)
    world.poll(minutes=1)
    assert pauses == [7]
    assert world.feed(FeedKind.DIRECTOR_NODES).health == "ok"


@pytest.mark.parametrize(("asked", "waited"), [(300, 300), (10**6, 3600)])
def test_a_long_retry_after_postpones_the_feed(world, pauses, asked, waited):
    world.fail("quota", "/nodes", seconds=asked)
    world.poll(minutes=1)
    assert not pauses
    assert world.feed(FeedKind.DIRECTOR_NODES).due_at == timezone.now() + timedelta(seconds=waited)


def test_quota_errors_back_off_up_to_a_minute(world):
    world.fail("quota", "/nodes")
    delays = []
    for _ in range(5):
        world.poll(minutes=1)
        delays.append((world.feed(FeedKind.DIRECTOR_NODES).due_at - timezone.now()).seconds)
    assert delays == [10, 20, 40, 60, 60]


def test_one_bad_feed_stops_no_other(world, viewer):
    world.clusters(google.cluster("a"), google.cluster("b"))
    world.nodes(node("b-1"), cluster="b")
    world.fail("html", "clusters/a/nodes")
    world.poll(minutes=1)
    assert viewer.api("/nodes/histogram", cluster="b")["counts"]["idle"] == 1


def test_a_refusal_names_the_permission_to_grant(world, viewer):
    world.fail("permission_denied", "/nodes")
    world.poll(minutes=1)
    assert "Grant hypercomputecluster.nodes.list on p" in viewer.text("/sources")


def test_an_api_that_was_never_enabled_is_calm_but_one_that_worked_is_a_failure(world, viewer):
    world.fail("service_disabled", "lustre")
    world.watch("q")
    world.poll(minutes=1)
    assert {row["project"]: row["apis"]["lustre"] for row in viewer.items("/sources")} == {
        "p": "failing",
        "q": "not_enabled",
    }
    assert "gcloud services enable lustre.googleapis.com" in viewer.text("/backups")


def test_an_outage_of_the_api_leaves_the_nodes_stale_rather_than_gone(world, viewer):
    world.fail("unavailable")
    world.poll(seconds=181)
    assert viewer.item("/clusters")["stale"]
    assert {(n["status"], n["last_status"], n["stale"]) for n in viewer.items("/nodes")} == {
        ("unknown", "idle", True)
    }
    assert viewer.items("/nodes", status="idle") == []
    assert len(viewer.items("/nodes", status="unknown")) == 5
    assert viewer.api("/nodes/histogram")["counts"]["unknown"] == 5
    assert "no current node data" in viewer.text("/")


def test_a_bug_in_one_feed_is_shown_and_writes_nothing(world, monkeypatch):
    monkeypatch.setattr("fleet.ingest.node_changes.recount", lambda *args: 1 / 0)
    world.poll(minutes=1)
    assert list(Feed.objects.filter(health="failing").values_list("problem", flat=True)) == [
        "internal"
    ]
    assert not world.feed(FeedKind.DIRECTOR_NODES).source.clusters.get().outages.exists()
