"""Runs `fleet up` under random faults and many readers, then checks its memory and its history."""

import random
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from threading import Event
from typing import get_args

import httpx
import psutil

from fleet.simulator import Fault, Simulator, UniformCloud
from fleet.simulator.faults import FaultKind
from tests.processes.site import broken_invariants
from tests.support.processes import Installation, eventually
from tests.support.services import Postgres, Redis

NODES = 20_000
READERS = 20
INTERVAL_SECONDS = 10
THINK_SECONDS = (1, 5)
FAULT_SECONDS = 15
# Memory is flat if the last quarter of a run is within this of the second, when caches are warm.
GROWTH_LIMIT = 1.15
WARM_MINUTES = 10

CLUSTER = "/projects/bench-0/locations/us-central1/clusters/c0"
PATHS = (
    *("/", CLUSTER, "/nodes", "/nodes?status=down", "/nodes/out", "/alerts", "/changes"),
    *("/reports", "/backups", "/sources", "/metrics", "/api/v1/clusters", "/api/v1/outages"),
    *("/api/v1/nodes?limit=1000", "/api/v1/nodes?cluster=c1&format=csv", "/api/v1/nodes/history"),
    *("/api/v1/nodes/histogram", "/api/v1/reports/availability?by=cluster"),
)

Reading = tuple[str, float]
"""How a request ended, and the seconds that it took."""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--minutes", type=int, default=20)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        simulator = stack.enter_context(Simulator(UniformCloud(NODES, projects=2, lustres=20)))
        settings = {"FLEET_GOOGLE_ENDPOINT": simulator.endpoint}
        if options.database == "postgres":
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
            settings["REDIS_URL"] = stack.enter_context(Redis()).url
        fleet = stack.enter_context(Installation(folder, **settings))
        problems = soak(fleet, simulator, options.minutes)
    print(*problems or ["Passed: no server error and no broken invariant."], sep="\n")
    sys.exit(bool(problems))


def soak(fleet: Installation, simulator: Simulator, minutes: int) -> list[str]:
    """Returns what went wrong."""
    for project in ("bench-0", "bench-1"):
        fleet.ok("source", "add", project, "--interval", INTERVAL_SECONDS)
    up = fleet.serve("up")
    browser = fleet.browser(up)
    eventually(lambda: is_current(browser), 180)

    stop = Event()
    with ThreadPoolExecutor(READERS + 1) as pool:
        faults = pool.submit(inject_faults, simulator, stop)
        readers = [pool.submit(read, browser, stop) for _ in range(READERS)]
        try:
            memory = watch_memory(psutil.Process(up.pid), minutes)
        finally:
            stop.set()
    readings = [reading for reader in readers for reading in reader.result()]
    percentiles = quantiles((seconds for _, seconds in readings), n=100)
    print(
        f"{faults.result()} faults and {len(readings):,} requests: "
        f"median {percentiles[49]:.2f} s, 99th percentile {percentiles[98]:.2f} s"
    )

    eventually(lambda: is_current(browser), 180)
    outcomes = Counter(outcome for outcome, _ in readings if outcome != "ok")
    errors = [line for line in fleet.logs().splitlines() if '"severity": "ERROR"' in line]
    broken = broken_invariants(fleet)
    print(f"Failed requests: {outcomes.total()}. Errors logged: {len(errors)}.")
    print(f"Broken invariants: {len(broken)}.")
    failed = [f"{count} × {outcome}" for outcome, count in outcomes.items()]
    return [*failed, *errors[:10], *broken[:10], *growth(memory, minutes)]


def is_current(browser: httpx.Client) -> bool:
    histogram = browser.get("/api/v1/nodes/histogram").raise_for_status().json()
    return histogram["total"] == NODES and not histogram["counts"].get("unknown")


def inject_faults(simulator: Simulator, stop: Event) -> int:
    count = 0
    while not stop.is_set():
        kind = random.choice(get_args(FaultKind))
        path = random.choice(["/nodes", "bench-0", "bench-1", "/clusters", "/operations", ""])
        simulator.inject(Fault(kind, path, random.randint(1, 20), seconds=random.randint(1, 40)))
        stop.wait(FAULT_SECONDS)
        simulator.clear_faults()
        count += 1
    return count


def read(browser: httpx.Client, stop: Event) -> list[Reading]:
    readings = []
    while not stop.wait(random.uniform(*THINK_SECONDS)):
        path, started = random.choice(PATHS), time.monotonic()
        try:
            # The server may close an idle connection just as it is reused. Browsers try again.
            status = browser.get(path, headers={"Connection": "close"}).status_code
            outcome = "ok" if status == httpx.codes.OK else f"{path}: HTTP {status}"
        except httpx.HTTPError as error:
            outcome = f"{path}: {error!r}"
        readings.append((outcome, time.monotonic() - started))
    return readings


def watch_memory(up: psutil.Process, minutes: int) -> dict[str, list[float]]:
    """Each part's resident megabytes, every five seconds."""
    parts = {child.cmdline()[3]: child for child in up.children()}
    memory: dict[str, list[float]] = {name: [] for name in parts}
    print("minute", *(f"{name + ' MB':>10}" for name in parts))
    for minute in range(1, minutes + 1):
        for _ in range(12):
            time.sleep(5)
            for name, part in parts.items():
                family = [part, *part.children()]
                memory[name].append(sum(each.memory_info().rss for each in family) / 1e6)
        medians = (f"{median(samples[-12:]):>10.0f}" for samples in memory.values())
        print(f"{minute:>6}", *medians, flush=True)
    return memory


def growth(memory: dict[str, list[float]], minutes: int) -> list[str]:
    if minutes < WARM_MINUTES:
        print(f"Memory is judged only in runs of {WARM_MINUTES} minutes or more.")
        return []
    problems = []
    for name, samples in memory.items():
        quarter = len(samples) // 4
        warm, last = median(samples[quarter : 2 * quarter]), median(samples[-quarter:])
        if last > GROWTH_LIMIT * warm:
            problems.append(f"The memory of {name} grew from {warm:.0f} MB to {last:.0f} MB.")
    return problems


if __name__ == "__main__":
    main()
