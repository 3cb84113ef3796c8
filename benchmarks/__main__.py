"""Prints Markdown tables. Name parts to run only those: `make bench ARGS="polling peer"`."""

import argparse
import os
import platform
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import Results, run
from tests.support.services import Postgres

LARGE = 100_000
POLL_CPU = "CPU for one poll, s"
DATABASES = ("SQLite", "Postgres")
POLL_SHAPES = {
    "1,000": {"nodes": 1000},
    "10,000": {"nodes": 10_000},
    "100,000": {"nodes": LARGE},
    "One cluster of 50,000": {"nodes": 50_000, "clusters": 1},
    "1,000 clusters in 100 projects": {"nodes": LARGE, "clusters": 1000, "projects": 100},
    "30% change": {"nodes": LARGE, "churn": 0.3},
    "Every `updateTime` changes": {"nodes": LARGE, "touch_all": True},
}
READ_SHAPES = {
    "1,000": {"nodes": 1000},
    "10,000": {"nodes": 10_000},
    "100,000": {"nodes": LARGE},
    "500 Lustre, 100,000 jobs": {"nodes": 1000, "lustres": 500, "jobs": LARGE, "bulk": False},
    "One of 50,000": {"nodes": 50_000, "clusters": 1, "bulk": False},
    "1,000 clusters": {"nodes": LARGE, "clusters": 1000, "projects": 100, "bulk": False},
}


class Bench:
    def __init__(self, postgres: Postgres, databases: list[str]) -> None:
        self._postgres, self._databases = postgres, databases

    def measure(self, scenario: str, database: str, **shape: Any) -> Results:
        return run(
            scenario, self._postgres.new_database() if database == "Postgres" else "", **shape
        )

    def polling(self) -> None:
        for database in self._databases:
            columns = {
                n: self.measure("polling.polls", database, **s) for n, s in POLL_SHAPES.items()
            }
            table(f"Polling on {database}", columns)

    def workers(self) -> None:
        columns = {
            database: self.measure("workers.worker", database, nodes=LARGE)
            | self.measure("polling.slow_network", database, nodes=LARGE)
            | self.measure("browser.overview", database, nodes=LARGE)
            for database in self._databases
        }
        table("Real processes with 100,000 nodes", columns)
        shape = {"nodes": LARGE, "projects": 4}
        scaled = {
            str(n): self.measure("workers.scaling", "Postgres", workers=n, **shape)
            for n in (1, 2, 4)
        }
        table("Workers on Postgres and Redis", scaled)

    def reading(self) -> None:
        for database in self._databases:
            columns = {
                n: self.measure("reading.everything", database, **s) for n, s in READ_SHAPES.items()
            }
            table(f"Reading 90 days on {database}", columns)

    def peer(self) -> None:
        cpu = self._cpu_of_polls()
        with TemporaryDirectory() as folder:
            saved = str(Path(folder, "history.json"))
            columns = {
                f"Fleet on {each}": {POLL_CPU: cpu[each], **self._fleet(each, saved)}
                for each in self._databases
            }
            peer = {POLL_CPU: cpu["Prometheus"]}
            peer |= run("peer.prometheus_history", "", nodes=10_000, saved_in=saved)
        ratios = {
            f"Prometheus ÷ {name.split()[-1]}": {row: peer[row] / own[row] for row in peer}
            for name, own in columns.items()
        }
        table("Against an exporter and Prometheus", {"Prometheus": peer, **columns, **ratios})

    def _cpu_of_polls(self) -> dict[str, float]:
        """The sides take turns, because a shared machine's speed drifts from minute to minute."""
        runs = defaultdict(list)
        for _ in range(3):
            runs["Prometheus"].append(run("peer.scrape", "", nodes=LARGE)[POLL_CPU])
            for database in self._databases:
                polls = self.measure("polling.polls", database, nodes=LARGE)
                runs[database].append(polls["Poll, CPU s with the database"])
        return {side: median(seconds) for side, seconds in runs.items()}

    def _fleet(self, database: str, saved: str) -> Results:
        busy = self.measure("peer.fleet_history", database, nodes=10_000, changes_per_day=15)
        return {
            **self.measure(
                "peer.fleet_history", database, nodes=10_000, changes_per_day=1, save_to=saved
            ),
            "Disk per node-day at 15 changes a day, B": busy["Disk per node-day, B"],
        }


def table(title: str, columns: Mapping[str, Results]) -> None:
    def cell(value: float | None) -> str:
        return "" if value is None else f"{value:,.0f}" if value >= 10 else f"{value:.2g}"

    lines = [f"### {title}", "", f"| | {' | '.join(columns)} |", "|---|" + "--:|" * len(columns)]
    for row in dict.fromkeys(row for results in columns.values() for row in results):
        lines.append(f"| {row} | {' | '.join(cell(each.get(row)) for each in columns.values())} |")
    print("\n".join(lines), end="\n\n", flush=True)


def main() -> None:
    parts = ["peer", "polling", "workers", "reading"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*parts, "all"], default="all")
    parser.add_argument("--database", choices=DATABASES)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    with Postgres() as postgres:
        os.environ["POSTGRES_PID"] = str(postgres.pid)
        bench = Bench(postgres, [options.database] if options.database else list(DATABASES))
        for part in parts if "all" in options.parts else options.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
