import io
import subprocess
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from django.db import connection
from django.utils import timezone

from fleet.api import workbooks
from fleet.queries import paging
from fleet.queries.availability import ReportFilter, list_availability
from tests.support import google
from tests.support.browsing import links, parse_csv
from tests.support.google import node
from tests.support.world import at

DAY = {"from_": "2026-03-02", "to": "2026-03-03"}


@pytest.fixture
def four_hours(world):
    """Two nodes of 8 GPUs: n-1 is down for the second hour and n-2 from the fourth, still."""
    world.watch(interval=3600)
    for hour, flags in enumerate(
        ["IDLE ALLOCATED", "DOWN ALLOCATED", "IDLE ALLOCATED", "IDLE DOWN"]
    ):
        first, second = flags.split()
        world.fleet(
            node("n-1", first, "XID 79" * (first == "DOWN")),
            node("n-2", second, "Preempted" * (second == "DOWN")),
        )
        world.poll(hours=min(hour, 1))
    world.poll(hours=1)
    return world


def test_the_figures_follow_their_definitions(four_hours, viewer):
    row = viewer.item("/reports/availability", **DAY)
    expected = {
        "total_hours": 8,
        "idle_hours": 3,
        "busy_hours": 3,
        "down_hours": 2,
        "down_gpu_hours": 16,
        "availability": 0.75,
        "coverage": 1,
        "utilisation": 0.5,
        "outages": 2,
        "hardware_outages": 1,
        "preempted_outages": 1,
        "failures_per_1000_node_days": 6000,
        "mtbf_hours": 3,
        "mttr_hours": 1,
        "idle_reserved_hours": 3,
        "idle_reserved_gpu_hours": 24,
        "unpriced_hours": 5,
        "planned_hours": 0,
        "downtime_cost": None,
    }
    assert {name: row[name] for name in expected} == expected


def test_a_page_of_the_report_by_node_holds_only_nodes_with_time_in_the_filter(world, viewer):
    world.watch(interval=3600)
    others = [node(f"n-{n}", "IDLE", "", "small") for n in range(3)]
    world.fleet(*others, node("n-8", "IDLE", "", "big"), node("n-9", "IDLE", "", "big"))
    world.poll()
    world.fleet(*others, node("n-8", "IDLE", "", "small"), node("n-9", "IDLE", "", "big"))
    world.poll(hours=1)
    world.poll(hours=1)
    page = viewer.api("/reports/availability", by="node", nodeset="big", limit=2, **DAY)
    hours = [(row["node"], row["idle_hours"]) for row in page["items"]]
    assert (hours, page["next"]) == ([("n-8", 1), ("n-9", 2)], None)


def test_a_month_before_the_first_poll_has_no_hours_and_no_percentage(four_hours, viewer):
    row = viewer.item("/reports/availability", month="last")
    assert (row["total_hours"], row["availability"], row["coverage"]) == (0, None, None)
    assert viewer.items("/reports/availability", month="2026-02", by="node") == []
    assert "nothing to report" in viewer.text("/reports", month="last")


def test_a_month_and_a_bare_date_are_in_the_stated_zone(world, viewer):
    world.watch(interval=86_400)
    world.fleet(node("n"))
    world.poll(days=29)
    world.poll(days=1)

    def hours(**window):
        return viewer.item("/reports/availability", **window)["total_hours"]

    assert hours(month="2026-03") == 12
    assert hours(month="2026-3", tz="europe/berlin") == 10
    assert hours(to="2026-04-01", tz="Asia/Kolkata") == 6.5
    assert "100.00% before" in viewer.text("/reports", month="this")


def test_prices_give_the_cost_of_downtime_and_idle_reservations(four_hours, admin):
    admin.post("/settings/prices", {"a3-ultragpu-8g": " 80.5 "})
    row = admin.item("/reports/availability", by="cluster")
    assert (row["downtime_cost"], row["idle_reservation_cost"]) == (161, 241.5)
    admin.send("/prices", {"machine_type": "a3-ultragpu-8g"}, "PUT")
    assert admin.item("/reports/availability")["downtime_cost"] is None


@pytest.mark.parametrize("by", ["cluster", "node"])
def test_out_time_in_maintenance_windows_is_planned_and_counted_once(four_hours, admin, by):
    for start, end, scope in [(60, 90, "a"), (75, 105, "a"), (0, 240, "other")]:
        window = {"starts_at": at(minutes=start), "ends_at": at(minutes=end), "cluster": scope}
        assert (
            admin.send(
                "/silences", {**window, "maintenance": True, "comment": "Firmware"}
            ).status_code
            == 201
        )
    rows = admin.items("/reports/availability", by=by)
    assert sum(row["planned_hours"] for row in rows) == 0.75
    assert sum(row["down_hours"] for row in rows) == 2
    assert admin.item("/reports/availability")["availability"] == 6 / 7.25


def test_the_ledger_gives_each_outage_with_its_uncertainty(four_hours, viewer):
    closed, still_open = viewer.items("/outages", **DAY)
    assert [
        closed[key] for key in ("started_after", "start", "ended_after", "end", "hours", "cause")
    ] == [at(), at(hours=1), at(hours=1), at(hours=2), 1, "hardware"]
    assert closed["vm"] == "projects/p/zones/us-central1-a/instances/n-1"
    assert (still_open["end"], still_open["hours"]) == (None, 1)
    assert viewer.item("/outages", from_=at(hours=2))["node"] == "n-2"


def test_an_outage_survives_a_gap_and_a_new_reason_but_the_gap_adds_nothing(world, viewer):
    for pause, flags, reason in [
        (0, "DOWN", ""),
        (1, "DOWN", "XID 79"),
        (60, "DRAIN", "RMA"),
        (2, "IDLE", ""),
    ]:
        world.fleet(node("n", flags, reason))
        world.poll(minutes=pause)
    row = viewer.item("/outages")
    assert (row["started_after"], row["end"], row["hours"] * 60, row["reason"]) == (
        None,
        at(minutes=63),
        3,
        "XID 79",
    )


def test_page_json_and_csv_agree(four_hours, viewer):
    query = {"by": "node", "cluster": "a", "from_": at(minutes=30), "to": at(minutes=200)}
    rows = viewer.items("/reports/availability", **query)
    markup = viewer.html("/reports", **query)
    [export] = [each for each in links(markup) if "by=node" in each and "format=csv" in each]
    exported = parse_csv(viewer.download(export))
    assert [float(row["availability"]) for row in exported] == [row["availability"] for row in rows]
    for row in rows:
        assert f"{row['node']} {row['availability']:.2%}" in viewer.text("/reports", **query)


def test_the_workbook_holds_the_whole_report(four_hours, viewer):
    book = openpyxl.load_workbook(io.BytesIO(viewer.download("/reports/workbook", month="this")))
    assert {sheet.title: sheet.max_row - 1 for sheet in book} == {
        "Summary": 1,
        "Clusters": 1,
        "Nodes": 2,
        "Outages": 2,
        "Method": 17,
    }
    assert dict(zip(*book["Summary"].values, strict=True))["availability"] == 0.75


@pytest.mark.django_db(transaction=True)
def test_the_sheets_agree_though_a_poll_lands_between_them(four_hours, viewer, monkeypatch):
    def land_a_poll_that_began_earlier():
        four_hours.fleet(node("n-1", "DOWN"), node("n-2", "DOWN"))
        four_hours.poll(minutes=-15)
        connection.close()

    def write_sheet(book, title, *rest, write=workbooks._write_sheet):
        write(book, title, *rest)
        if title == "Summary":
            with ThreadPoolExecutor() as pool:
                pool.submit(land_a_poll_that_began_earlier).result()
            four_hours.wait(hours=4)

    monkeypatch.setattr(workbooks, "_write_sheet", write_sheet)
    four_hours.wait(minutes=30)
    book = openpyxl.load_workbook(io.BytesIO(viewer.download("/reports/workbook", month="this")))
    for title in ("Summary", "Clusters", "Nodes"):
        columns = {name: values for name, *values in zip(*book[title].values, strict=True)}
        assert (title, sum(columns["out_hours"])) == (title, 2.5)
    assert book["Outages"].max_row - 1 == 2


def test_metrics_agree_with_the_histogram_and_go_unknown_when_stale(four_hours, viewer):
    labels = 'cluster="a",kind="cluster_director",location="us-central1",project="p"'
    assert f'fleet_nodes{{{labels},status="down"}} 1.0' in viewer.html("/metrics")
    four_hours.wait(hours=4)
    metrics = viewer.html("/metrics")
    assert f'fleet_nodes{{{labels},status="unknown"}} 2.0' in metrics
    assert f"fleet_data_age_seconds{{{labels}}} 14400.0" in metrics


@pytest.mark.services
def test_promtool_accepts_the_metrics(four_hours, viewer):
    four_hours.lustres(google.lustre())
    four_hours.exports(google.export(at()))
    four_hours.operations(google.operation("op", at()))
    four_hours.poll(minutes=1)
    metrics = viewer.html("/metrics")
    assert "fleet_backup_age_seconds{" in metrics
    check = subprocess.run(
        ["promtool", "check", "metrics"], input=metrics, text=True, capture_output=True
    )
    assert (check.returncode, check.stderr) == (0, "")


def test_each_status_counts_on_its_own_side(world, viewer):
    world.watch(interval=3600)
    flags = ["IDLE", "ALLOCATED", "MIXED+DRAIN", "CLOUD", "DOWN", "DRAIN", "MAINTENANCE", "FUTURE"]
    others = [
        node("r", state="REPAIRING"),
        node("u", state="NEW"),
        node("s", provisioningModel="SPOT"),
    ]
    world.fleet(*(node(f"n-{n}", each) for n, each in enumerate(flags)), *others)
    world.poll()
    world.wait(hours=1)
    row = viewer.item("/reports/availability")
    assert (row["availability"], row["utilisation"], row["coverage"]) == (5 / 8, 2 / 4, 10 / 11)
    assert (row["outages"], row["failures"], row["idle_reserved_hours"]) == (3, 0, 1)


def test_a_node_that_moves_leaves_its_hours_with_its_old_node_set(world, viewer):
    world.watch(interval=3600)
    for nodeset in ("old", "new"):
        world.fleet(node("n", nodeset=nodeset))
        world.poll()
        world.wait(hours=1)
    assert viewer.item("/reports/availability", by="node", nodeset="old")["total_hours"] == 1


def test_planned_time_costs_nothing_and_outlasts_a_change_of_labels(world, admin):
    world.watch(interval=3600)
    admin.send("/prices", {"machine_type": "a3-ultragpu-8g", "per_hour": 10}, "PUT")
    admin.send(
        "/silences", {"label": "env=prod", "hours": 1, "maintenance": True, "comment": "Firmware"}
    )
    world.nodes(node("n", "DOWN"))
    for env in ("prod", "dev"):
        world.clusters(google.cluster(labels={"env": env}))
        world.poll()
        world.wait(hours=1.5)
    row = admin.item("/reports/availability")
    assert (row["planned_hours"], row["downtime_cost"]) == (1, 20)


def test_a_time_that_was_not_observed_has_no_outages(four_hours, viewer):
    four_hours.wait(days=2)
    row = viewer.item("/reports/availability", from_="2026-03-03")
    assert (row["coverage"], row["outages"], row["availability"]) == (0, 0, None)


def test_every_row_of_a_slow_export_ends_at_the_same_instant(four_hours, monkeypatch):
    monkeypatch.setattr(paging, "EXPORT_BATCH", 1)
    hours = []
    for rows in paging.every_page(list_availability, ReportFilter(by="node"), timezone.now()):
        hours += [row.total_hours for row in rows]
        four_hours.poll(minutes=1)
    assert hours == [4, 4]


def test_an_outage_from_before_the_window_is_no_failure_in_it(four_hours, viewer):
    four_hours.wait(hours=4)
    row = viewer.item("/reports/availability", from_=at(hours=1.5))
    assert (row["outages"], row["failures"], row["mttr_hours"]) == (2, 1, 0.75)
    assert row["failures_per_1000_node_days"] == pytest.approx(1000 / (5 / 24))
