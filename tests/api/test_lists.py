import io
import json

import openpyxl
import pytest
from django.utils import timezone

from fleet.api import workbooks
from fleet.queries import paging
from fleet.queries.nodes import NodeFilter, list_nodes
from tests.support import google
from tests.support.browsing import links, parse_csv
from tests.support.google import node, nodes
from tests.support.world import at


@pytest.fixture
def twelve(world):
    world.fleet(*nodes(12, down=[2, 10]))
    world.poll()
    return world


def names(rows):
    return [row["name"].removeprefix("a-gpu-") for row in rows]


def test_nodes_come_in_natural_order_across_pages(twelve, viewer):
    assert names(viewer.items("/nodes", limit=3)) == [str(n) for n in range(12)]
    assert names(viewer.items("/nodes", limit=3, sort="-name"))[:3] == ["11", "10", "9"]
    assert names(viewer.items("/nodes", limit=1, sort="status"))[:3] == ["2", "10", "0"]


def test_paging_neither_skips_nor_repeats_while_polls_run(twelve, viewer):
    first = viewer.api("/nodes", limit=6)
    twelve.fleet(node("a-aaa"), *nodes(12, down=range(12))[3:])
    twelve.poll(minutes=1)
    rest = viewer.get(first["next"]).json()
    assert names(first["items"] + rest["items"]) == [str(n) for n in range(12)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"status": " Down "}, ["2", "10"]),
        ({"status": ["drained", "down"]}, ["2", "10"]),
        ({"status": "out", "cluster": "A", "nodeset": "GPU", "zone": ""}, ["2", "10"]),
        ({"q": "xid 79"}, ["2", "10"]),
        ({"q": "GPU-11"}, ["11"]),
        ({"q": "a-gpu-[1,9-10]"}, ["1", "9", "10"]),
        ({"q": "a-gpu-1,login"}, ["1"]),
        ({"reason": "xid 79", "project": "projects/P"}, ["2", "10"]),
        ({"q": "%"}, []),
        ({"partition": "none"}, []),
        ({"cluster": google.CLUSTER, "status": "down"}, ["2", "10"]),
        ({"cluster": google.CLUSTER.upper(), "status": "down"}, ["2", "10"]),
    ],
)
def test_list_histogram_and_page_agree_under_a_filter(twelve, viewer, query, expected):
    assert names(viewer.items("/nodes", **query)) == expected
    assert viewer.api("/nodes/histogram", **query)["total"] == len(expected)
    assert f" {len(expected)} node" in viewer.text("/nodes", **query)
    [export] = [each for each in links(viewer.html("/nodes", **query)) if "format=csv" in each]
    assert names(parse_csv(viewer.download(export))) == expected


@pytest.mark.parametrize(
    ("address", "named"),
    [
        ("/nodes?colour=red", "`colour`"),
        ("/nodes?status=asleep", "`status`"),
        ("/nodes?cluster=a&cluster=b", "`cluster` takes one"),
        ("/nodes?zone=x,y", "`zone` takes one"),
        ("/nodes?at=2030-01-01", "in the future"),
        ("/lustre?state=bogus", "`state`"),
        ("/nodes?limit=1001", "`limit`"),
        ("/nodes?cursor=nonsense", "`cursor`"),
        ("/nodes?format=pdf", "`format`"),
        ("/nodes?q=%00", "`q`"),
        ("/nodes?at=01/02/2026", "`at`"),
        ("/nodes?q=n[0-99999999]&format=csv", "limit of 10,000"),
        ("/nodes/history?from=2026-03-02&to=2026-03-01", "`from`"),
        ("/nodes/histogram?limit=1", "`limit`"),
    ],
)
def test_a_mistake_is_a_400_that_names_it(twelve, viewer, address, named):
    response = viewer.get(f"/api/v1{address}")
    assert response.status_code == 400
    assert named in response.json()["detail"]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-02T12:00:30Z",
        "2026-03-02t12:00:30z",
        " 2026/3/2 12:00:30",
        "2026-03-02T13:00:30 01:00",
    ],
)
def test_times_are_read_as_people_type_them(twelve, viewer, spelling):
    twelve.wait(minutes=1)
    assert viewer.items("/nodes/history", from_=spelling)[0]["time"] == at(seconds=30)


def test_every_format_gives_every_row_whatever_the_limit(twelve, viewer, monkeypatch):
    monkeypatch.setattr(paging, "EXPORT_BATCH", 5)
    rows = viewer.items("/nodes")
    lines = viewer.download("/nodes", format="ndjson", limit=1).splitlines()
    assert [json.loads(line) for line in lines] == rows
    assert names(viewer.csv("/nodes", limit=1)) == names(rows)
    sheet = openpyxl.load_workbook(io.BytesIO(viewer.download("/nodes", format="xlsx"))).active
    assert [row[1] for row in sheet.values] == ["name", *(row["name"] for row in rows)]


def test_text_never_becomes_a_formula_and_numbers_stay_numbers(world, viewer):
    reasons = ["=1+1", "+1", "-1", "@x", 'a,"b"\nc']
    world.fleet(*(node(f"n-{n}", "DOWN", reason) for n, reason in enumerate(reasons)))
    world.poll()
    rows = viewer.csv("/nodes")
    assert [row["reason"] for row in rows] == ["'=1+1", "'+1", "'-1", "'@x", 'a,"b"\nc']
    assert (rows[0]["gpus"], rows[0]["stale"], rows[0]["since"]) == ("8", "false", at())
    sheet = openpyxl.load_workbook(io.BytesIO(viewer.download("/nodes", format="xlsx"))).active
    cells = {head.value: cell for head, cell in zip(sheet[1], sheet[2], strict=True)}
    assert (cells["reason"].value, cells["reason"].data_type, cells["gpus"].value) == (
        "=1+1",
        "s",
        8,
    )


def test_a_sheet_that_would_overflow_is_refused(twelve, viewer, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 11)
    response = viewer.get("/api/v1/nodes?format=xlsx")
    assert (response.status_code, "use CSV" in response.json()["detail"]) == (400, True)


@pytest.mark.parametrize(
    ("method", "path", "status"), [("GET", "/nothing", 404), ("PUT", "/nodes", 405)]
)
def test_every_error_has_one_shape(viewer, method, path, status):
    response = viewer.send(path, method=method)
    assert (response.status_code, list(response.json())) == (status, ["detail"])


def test_a_slow_export_stays_current_while_polls_go_on(twelve, viewer, monkeypatch):
    monkeypatch.setattr(paging, "EXPORT_BATCH", 2)
    rows = []
    for batch in paging.every_page(list_nodes, NodeFilter(status="idle"), timezone.now()):
        rows += batch
        twelve.poll(minutes=2)
    assert len(rows) == 10


@pytest.mark.parametrize("sort", ["name", "status", "-status", "since", "-since"])
def test_an_export_has_each_node_once_while_polls_reorder_them(twelve, viewer, monkeypatch, sort):
    monkeypatch.setattr(paging, "EXPORT_BATCH", 3)
    in_order = names(viewer.items("/nodes", sort=sort))
    chunks = viewer.get(f"/api/v1/nodes?format=ndjson&sort={sort}").streaming_content
    first = next(chunks)
    twelve.fleet(*nodes(12, down=[0, 5, 11]))
    twelve.poll(minutes=1)
    assert names(map(json.loads, b"".join([first, *chunks]).splitlines())) == in_order


def test_part_of_an_id_is_not_looked_for_in_the_rest_of_a_name(world, viewer):
    world.jobs(google.job(17, at(), displayName="x"), google.job(8, at(), displayName="y"))
    world.operations(google.operation("op", at()))
    world.poll()
    assert viewer.item("/jobs", q="1")["display_name"] == "x"
    assert viewer.items("/search", q="central") == []


def test_a_sub_block_matches_in_any_case(world, viewer):
    world.training(google.training(nodes=[google.training_node("t-1", sub_block="s1")]))
    world.poll()
    assert viewer.item("/nodes", sub_block="S1")["name"] == "t-1"
