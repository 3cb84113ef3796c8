import re

import plotly.graph_objects as go
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from fleet.simulator import SECRET_MARKER
from tests.support import google
from tests.support.browsing import figures, links
from tests.support.database import everything_stored
from tests.support.google import node, nodes
from tests.support.world import at
from tests.web.crawling import crawl

HOSTILE = '"><script>alert(1)</script>%{x}'


def test_every_link_in_the_demo_works_and_every_figure_is_valid(story, admin):
    pages = dict(crawl(admin))
    assert len(pages) > 50
    for address in (
        "/",
        *(each for each in pages if re.fullmatch(r"/(lustre|projects)/[^?]*", each)),
    ):
        for figure in figures(pages[address]):
            go.Figure(figure)


def test_no_script_env_value_or_argument_is_stored(story):
    stored = everything_stored()
    assert "sha256:" in stored
    assert SECRET_MARKER not in stored


def test_an_empty_fleet_says_what_to_do(admin):
    pages = dict(crawl(admin))
    assert "Add a project" in pages["/"]
    assert 'class="empty"' in pages["/nodes"]


def test_text_from_google_stays_text(world, admin):
    world.clusters(google.cluster(description=HOSTILE, labels={"items": HOSTILE}))
    world.nodes(node("n", f"DOWN+{HOSTILE}", HOSTILE, nodeset=HOSTILE, state=HOSTILE))
    error = {"code": 2, "message": HOSTILE}
    world.operations(google.operation("op", at(), [(HOSTILE, "DONE")], ended=at(), error=error))
    world.poll()
    world.wait(seconds=5)
    for address, markup in crawl(admin):
        assert "<script>alert" not in markup, address
        for figure in figures(markup):
            shown = [figure["layout"]["yaxis"].get("ticktext"), [t["name"] for t in figure["data"]]]
            assert "<" not in str(shown), address
    assert HOSTILE in admin.text("/nodes")


@pytest.mark.parametrize(
    "address",
    [
        "/",
        f"/{google.CLUSTER}",
        "/nodes",
        "/nodes/out",
        "/operations",
        "/backups",
        "/jobs",
        "/sources",
    ],
)
def test_a_page_takes_as_many_queries_for_a_large_fleet_as_for_a_small_one(world, viewer, address):
    counts = []
    for size in (4, 12):
        names = ["a", *(f"c{n}" for n in range(size))]
        world.clusters(*map(google.cluster, names))
        for name in names:
            world.nodes(*nodes(size), cluster=name)
        world.poll(minutes=1)
        for name in names:
            world.nodes(*nodes(size, down=range(1, size)), cluster=name)
        world.operations(*(google.operation(name, at()) for name in names))
        world.lustres(*map(google.lustre, names))
        world.training(*(google.training(name, lustres=[name], export={}) for name in names))
        world.jobs(*(google.job(n, at(), mount_ip="10.0.0.2") for n in range(size)))
        world.poll(minutes=1)
        world.wait(seconds=1)
        with CaptureQueriesContext(connection) as queries:
            viewer.html(address)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_overview_leads_with_lost_capacity(world, viewer):
    world.fleet(*nodes(8, down=[1, 2, 3]))
    world.poll()
    assert "3 of 8 nodes out in a (24 GPUs) · “XID 79”" in viewer.text("/")


def test_the_overview_does_not_call_a_stale_fleet_healthy(world, viewer):
    world.fleet(*nodes(8))
    world.poll()
    world.wait(minutes=30)
    text = viewer.text("/")
    assert "Fleet cannot see everything The data is not current: 1 of 1 cluster stale" in text
    assert "The data is current" not in text


def test_a_repeat_offenders_count_links_to_exactly_those_outages(world, viewer):
    for reason in ("XID 79", "Preempted instance", "XID 48"):
        for state in (node("n-1"), node("n-1", "DOWN", reason)):
            world.fleet(state)
            world.poll(minutes=1)
    [address] = [each for each in links(viewer.html("/nodes/offenders")) if "node=n-1" in each]
    ledger = viewer.text(address)
    assert (ledger.count("XID"), ledger.count("Preempted instance")) == (2, 0)


def test_a_refresh_leaves_a_message_for_the_page_that_it_is_meant_for(world, admin):
    admin.post("/sources/p/poll")
    assert b"Polling p now" not in admin.get("/", headers={"HX-Request": "true"}).content
    assert "Polling p now" in admin.text("/sources")


def test_out_nodes_are_grouped_by_reason_oldest_first_with_a_hostlist(world, viewer):
    world.fleet(node("n-9", "DOWN", "Not responding"))
    world.poll()
    burst = [node(f"n-{n}", "IDLE+DRAIN", f"XID 79 on GPU {n}") for n in (1, 2, 3)]
    world.fleet(node("n-9", "DOWN", "Not responding"), *burst)
    world.poll(minutes=1)
    assert [(row["reason"], row["hostlist"]) for row in viewer.items("/nodes/out")] == [
        ("Not responding", "n-9"),
        ("XID 79 on GPU #", "n-[1-3]"),
    ]
    assert viewer.html("/nodes/hostlist", reason="XID 79 on GPU #") == "n-[1-3]"


def test_a_cluster_shows_configured_against_listed_against_working(world, viewer):
    world.clusters(google.cluster(static=6))
    world.nodes(*nodes(4, down=[0]))
    world.poll()
    assert "gpu a3-ultragpu-8g reserved us-central1-a 6 4 3 3" in viewer.text(f"/{google.CLUSTER}")


def test_the_histogram_can_show_googles_raw_state(world, viewer):
    world.fleet(node("n-1", "IDLE+DRAIN"), node("n-2", state="UNPROVISIONED"))
    world.poll()
    [figure] = figures(viewer.html(f"/{google.CLUSTER}", by="zone", colour="state"))
    assert {trace["name"]: trace["x"] for trace in figure["data"]} == {
        "ACTIVE": [1],
        "UNPROVISIONED": [1],
    }


def test_a_source_is_added_from_a_form_that_keeps_what_was_typed(admin):
    refused = admin.post("/settings/add-source", {"project": "my-project", "locations": "mars"})
    assert refused.status_code == 400
    assert b'value="my-project"' in refused.content
    assert "“mars” is not a region" in refused.content.decode()
    admin.post(
        "/settings/add-source",
        {"project": " My-Project ", "locations": "US-Central1-a, europe-west4"},
    )
    row = admin.item("/sources")
    assert (row["project"], row["locations"]) == ("my-project", ["europe-west4", "us-central1"])


def test_poll_now_makes_the_feeds_due(world, admin):
    world.poll()
    response = admin.post("/sources/p/poll", {"next": "//elsewhere.example"})
    assert response.url == "/"
    assert world.feed("lustre.instances").due_at.year == 1970
