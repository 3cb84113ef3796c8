"""Every page, REST route, export format and command, on a fleet with history."""

import os
import subprocess
import sys
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.test import Client
from django.utils import timezone

from benchmarks.cloud import simulated
from benchmarks.harness import Results, cost, typical
from benchmarks.history import poll_with_history
from fleet.alerts.evaluation import evaluate
from fleet.api.root import api
from fleet.store.models import Alert, Burst, Cluster, Lustre, Node, User


def browser() -> Client:
    settings.ALLOWED_HOSTS = ["testserver"]
    settings.STORAGES = {
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
    }
    settings.STATIC_ROOT.mkdir(exist_ok=True)
    client = Client(headers={"Accept-Encoding": "gzip"})
    client.force_login(User.objects.get_or_create(username="bench", role="admin")[0])
    return client


def fetch(client: Client, address: str) -> bytes:
    response: Any = client.get(
        address, follow=True, headers={"Accept-Encoding": ""} if "format=" in address else {}
    )
    assert response.status_code == 200, (address, response.content)
    return b"".join(response.streaming_content) if response.streaming else bytes(response.content)


def addresses() -> dict[str, str]:
    """Each is named as it appears in the tables."""
    now, cluster = timezone.now(), Cluster.objects.filter(name__endswith="/c0").get().name
    past = f"{now - timedelta(days=45, minutes=7):%Y-%m-%dT%H:%M:%SZ}"
    node = Node.objects.earliest("pk").pk
    month = f"from={now - timedelta(days=45):%Y-%m-%d}&to={now - timedelta(days=15):%Y-%m-%d}"
    values = {"CLUSTER": cluster, "NODE": str(node), "PAST": past, "MONTH": month}
    pages = [
        *(
            "/",
            "/?range=1h",
            "/?range=7d",
            "/?range=90d",
            "/?at=PAST",
            "/CLUSTER",
            "/CLUSTER?at=PAST",
        ),
        *("/nodes/map?cluster=CLUSTER", "/nodes", "/nodes?status=out&sort=since", "/nodes?q=xid"),
        *(
            "/nodes?cluster=CLUSTER&status=idle",
            "/nodes?at=PAST",
            "/nodes?cluster=CLUSTER&at=PAST",
            "/nodes/NODE?range=90d",
        ),
        *(
            "/nodes/out",
            "/nodes/out?at=PAST",
            "/nodes?status=idle&at=PAST",
            "/nodes/offenders",
            "/nodes/disagreements",
            "/changes",
            "/incidents",
            "/events",
        ),
        *(
            "/operations",
            "/backups",
            "/jobs",
            "/jobs?q=nothing",
            "/reports?MONTH",
            "/reports?MONTH&by=node",
        ),
        *(
            "/reports/outages",
            "/search?q=a3u-7",
            "/search?q=nothing",
            "/alerts",
            "/alerts/silences",
            "/alerts/rules",
        ),
        *(
            "/alerts/destinations",
            "/sources",
            "/sources/bench-0",
            "/settings/users",
            "/settings/tokens",
        ),
        *("/settings/prices", "/settings/audit", "/metrics"),
    ]
    singles = {
        "/lustre/ID": Lustre.objects,
        "/alerts/ID": Alert.objects,
        "/incidents/ID": Burst.objects.filter(outages__gte=3),
    }
    found = {
        name: name.replace("ID", str(row.pk))
        for name, rows in singles.items()
        if (row := rows.first())
    }
    queries = {
        "/api/v1/nodes/spans": ["?node=NODE"],
        "/api/v1/nodes/history": ["", "?MONTH"],
        "/api/v1/reports/availability": ["?MONTH&by=cluster", "?MONTH&by=node"],
        "/api/v1/search": ["?q=a3u-7"],
        # The workbook is timed as an export, and the uniform fleet has no operations.
        "/api/v1/reports/workbook": [],
        **{f"/api/v1/operations/{part}": [] for part in ("steps", "effect", "differences")},
    }
    routes = [
        path + query
        for path, methods in api.get_openapi_schema()["paths"].items()
        if "get" in methods
        for query in queries.get(path, [""])
    ]

    def filled(address: str) -> str:
        for name, value in values.items():
            address = address.replace(name, value)
        return address

    return {each: filled(each) for each in pages} | found | {each: filled(each) for each in routes}


def everything(days: int = 90, *, bulk: bool = True, **shape: Any) -> Results:
    with simulated(**shape) as cloud:
        poll_with_history(cloud, days)
        evaluate(timezone.now() - timedelta(minutes=31))
        evaluate(timezone.now())
        client, found = browser(), addresses()
        results = {
            f"`{name}`, ms": 1000 * typical(partial(fetch, client, each))
            for name, each in found.items()
        }
        if bulk:
            month = found["/api/v1/reports/availability?MONTH&by=node"]
            results |= _exports(client, month) | _commands()
    return results


def _exports(client: Client, by_node: str) -> Results:
    nodes = Node.objects.count()
    results = {
        f"Nodes as {kind}, rows/s": nodes
        / typical(partial(fetch, client, f"/api/v1/nodes?format={kind}"))
        for kind in ("csv", "ndjson", "xlsx")
    }
    outages = fetch(client, "/api/v1/outages?format=ndjson").count(b"\n")
    results["Outages as csv, rows/s"] = outages / typical(
        partial(fetch, client, "/api/v1/outages?format=csv")
    )
    results["A month by node as csv, s"] = typical(partial(fetch, client, f"{by_node}&format=csv"))
    workbook = by_node.replace("availability", "workbook")
    results["A month's workbook, s"] = typical(partial(fetch, client, workbook))
    return results


def _commands() -> Results:
    folder = settings.FLEET_DATA_DIR
    recording = folder / "recording"
    commands = [
        "--help",
        "source list",
        "token create bench",
        "poll",
        "doctor",
        f"record {recording}",
    ]
    if connection.vendor == "sqlite":
        commands.append(f"backup {folder / 'backup'}")
    results = {f"`fleet {each.split(str(folder))[0].strip()}`, s": _run(each) for each in commands}
    empty = {"FLEET_DATA_DIR": str(folder / "replayed"), "DATABASE_URL": ""}
    return results | {
        "`fleet replay` into a new SQLite file, s": _run(f"replay {recording}", **empty)
    }


def _run(command: str, **variables: str) -> float:
    arguments = [Path(sys.executable).with_name("fleet"), *command.split()]
    # The doctor exits with 1, because no worker is running.
    run = partial(
        subprocess.run,
        arguments,
        env=os.environ | variables,
        capture_output=True,
        check=command != "doctor",
    )
    return cost(run).seconds
