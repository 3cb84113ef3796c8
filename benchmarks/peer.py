"""Fleet against an exporter with Prometheus, on the same fleet and the same questions."""

import json
import multiprocessing
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import requests
from django.conf import settings
from django.db import connection
from django.db.models import Value
from django.utils import timezone

from benchmarks import exporter, prometheus
from benchmarks.cloud import simulated
from benchmarks.harness import Results, peak_megabytes, process_cpu, typical, wait_until
from benchmarks.history import poll_with_history
from benchmarks.workers import serving
from fleet.actions.tokens import TokenInput, create_token
from fleet.domain.names import short_name
from fleet.domain.roles import COMMAND_LINE
from fleet.domain.status import OUT, WORKING
from fleet.domain.time import to_ms
from fleet.store.models import Node, Span

DAYS = 7
_SCRAPES = 7


def scrape(nodes: int) -> Results:
    """The first scrape creates every series, and is left out like Fleet's first load."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with simulated(nodes) as cloud, TemporaryDirectory() as folder:
        process = context.Process(target=exporter.serve, args=(theirs, cloud), daemon=True)
        process.start()
        targets = [{"targets": [f"127.0.0.1:{ours.recv()}"]}]
        job = {"job_name": "nodes", "scrape_interval": "10s", "static_configs": targets}
        with prometheus.running(Path(folder), job) as server:
            readings = []
            for done in range(_SCRAPES):
                wait_until(partial(_has_scraped, server, (done + 0.99) * nodes))
                readings.append(process_cpu(server.pid) + process_cpu(process.pid or 0))
                cloud.next_minute()
        process.terminate()
    return {"CPU for one poll, s": (readings[-1] - readings[1]) / (_SCRAPES - 2)}


def fleet_history(nodes: int, changes_per_day: float, save_to: str = "") -> Results:
    with simulated(nodes) as cloud:
        empty = _database_bytes()
        poll_with_history(cloud, DAYS, changes_per_day)
    results = {"Disk per node-day, B": (_database_bytes() - empty) / nodes / DAYS}
    if not save_to:
        return results
    now = to_ms(timezone.now())
    closed = Span.objects.values_list("node__cluster__name", "node__name", "status", "start", "end")
    held = Node.objects.values_list("cluster__name", "name", "status", "start", Value(now))
    stretches = [
        (short_name(c), n, s, a // 1000, b // 1000) for c, n, s, a, b in chain(closed, held)
    ]
    Path(save_to).write_text(json.dumps(stretches))
    _, token = create_token(COMMAND_LINE, TokenInput(name="bench"))
    with serving() as url:

        def ask(path: str) -> None:
            headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"}
            requests.get(f"{url}api/v1/{path}", headers=headers).raise_for_status()

        charted = typical(partial(ask, "nodes/history?limit=1000"))
        by_node = typical(partial(ask, "reports/availability?by=node&format=ndjson"))
        started = psutil.Process().children(recursive=True)
        peak = max(peak_megabytes(each.pid) for each in started if "web" in each.cmdline())
    return results | {
        "Availability per node, s": by_node,
        "Status over time, s": charted,
        "Status over time with a recording rule, s": charted,
        "Peak memory for those queries, MB": peak,
    }


def prometheus_history(nodes: int, saved_in: str) -> Results:
    stretches = json.loads(Path(saved_in).read_text())
    end = max(stretch[-1] for stretch in stretches) // 60 * 60 - 60

    def minutes(statuses: tuple[str, ...]) -> str:
        series = f'node_status{{status=~"{"|".join(statuses)}"}}'
        return f"sum by (cluster, node) (count_over_time({series}[{DAYS}d]))"

    with TemporaryDirectory() as name:
        folder = Path(name)
        prometheus.backfill(folder, stretches)
        size = sum(
            file.stat().st_size for file in (folder / "blocks").glob("0*/**/*") if file.is_file()
        )
        with prometheus.running(folder) as server:
            span = {"start": end - 299 * 1980, "end": end, "step": 1980}
            availability = partial(
                server.ask,
                "query",
                query=f"{minutes(WORKING)} / {minutes(WORKING + OUT)}",
                time=end,
            )
            assert len(availability()) > 0.99 * nodes
            return {
                "Disk per node-day, B": size / nodes / DAYS,
                "Availability per node, s": typical(availability),
                "Status over time, s": typical(
                    partial(
                        server.ask, "query_range", query="count by (status) (node_status)", **span
                    )
                ),
                "Status over time with a recording rule, s": typical(
                    partial(server.ask, "query_range", query="status:nodes", **span)
                ),
                "Peak memory for those queries, MB": peak_megabytes(server.pid),
            }


def _has_scraped(server: prometheus.Prometheus, samples: float) -> bool:
    return server.own_metric("prometheus_tsdb_head_samples_appended_total") > samples


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # The history was written in one transaction, which leaves dead rows that polls do not.
            cursor.execute("VACUUM FULL")
            cursor.execute("SELECT pg_database_size(current_database())")
            return int(cursor.fetchone()[0])
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Path(settings.DATABASES["default"]["NAME"]).stat().st_size
