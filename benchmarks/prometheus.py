"""A real Prometheus on loopback, and blocks for it that hold the same history as Fleet's."""

import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

from benchmarks.harness import wait_until
from tests.support.processes import eventually, reserved_port

BLOCK = 7200
Stretch = tuple[str, str, str, int, int]
"""Cluster, node and status, from one second until another."""


@dataclass(frozen=True)
class Prometheus:
    url: str
    pid: int

    def ask(self, path: str, **query: Any) -> list[Any]:
        reply = requests.get(f"{self.url}/api/v1/{path}", params=query, timeout=600).json()
        assert reply["status"] == "success", reply
        results: list[Any] = reply["data"]["result"]
        return results

    def own_metric(self, name: str) -> float:
        lines = requests.get(f"{self.url}/metrics", timeout=60).text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def running(folder: Path, *jobs: dict[str, Any]) -> Iterator[Prometheus]:
    (folder / "config").write_text(json.dumps({"scrape_configs": jobs}))
    address = f"127.0.0.1:{reserved_port()}"
    command = [
        "prometheus",
        f"--config.file={folder / 'config'}",
        f"--storage.tsdb.path={folder / 'blocks'}",
        "--storage.tsdb.retention.time=400d",
        # A backfill has no staleness markers, so an old status would linger for five minutes.
        "--query.lookback-delta=59s",
        f"--web.listen-address={address}",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: requests.get(f"http://{address}/-/ready", timeout=5).ok, 120)
            yield Prometheus(f"http://{address}", process.pid)
        finally:
            process.terminate()


def backfill(folder: Path, stretches: Iterable[Stretch]) -> None:
    """A sample a minute, with the series that a recording rule would add, in compacted blocks."""
    by_block = defaultdict(list)
    for *labels, start, end in stretches:
        for block in range(start - start % BLOCK, end, BLOCK):
            by_block[block].append((*labels, max(start, block), min(end, block + BLOCK)))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda item: _write_block(folder, *item), by_block.items()))
    with running(folder) as server:
        # Compaction starts a minute in, and goes on until there is nothing left to merge.
        triggered = "prometheus_tsdb_compactions_triggered_total"
        wait_until(lambda: server.own_metric(triggered) >= 2)


def _write_block(folder: Path, block: int, stretches: list[Stretch]) -> None:
    path = folder / f"{block}.txt"
    totals: defaultdict[str, Counter[int]] = defaultdict(Counter)
    stamps = {time: f" 1 {time}\n" for time in range(block, block + BLOCK, 60)}
    with path.open("w") as file:
        for cluster, node, status, start, end in sorted(stretches):
            series = f'node_status{{cluster="{cluster}",node="{node}",status="{status}"}}'
            times = range(start + -start % 60, end, 60)
            file.write(series.join(["", *map(stamps.__getitem__, times)]))
            totals[status].update(times)
        for status, counts in totals.items():
            series = f'status:nodes{{status="{status}"}}'
            file.writelines(f"{series} {count} {time}\n" for time, count in sorted(counts.items()))
        file.write("# EOF\n")
    create = [
        "promtool",
        "tsdb",
        "create-blocks-from",
        "openmetrics",
        "-q",
        path,
        folder / "blocks",
    ]
    subprocess.run(create, check=True)
    path.unlink()
