"""Runs each scenario in a fresh process with an empty database, and measures."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib import import_module
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from fleet import garbage

Results = dict[str, float]


class Cost(NamedTuple):
    seconds: float
    cpu: float
    """Of this process, and of Postgres if it is in use."""


def run(scenario: str, database_url: str, **shape: Any) -> Results:
    """`scenario` names a function, as module.function, that can be imported only after Django."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_in_process, scenario, database_url, shape).result()


def cost(work: Callable[[], object]) -> Cost:
    cpu, began = time.process_time() + _postgres_cpu(), time.perf_counter()
    work()
    seconds = time.perf_counter() - began
    return Cost(seconds, time.process_time() + _postgres_cpu() - cpu)


def typical(work: Callable[[], object]) -> float:
    """The median of five runs after a warm-up, in seconds. Slow work is run only once."""
    times: list[float] = []
    while len(times) < 6 and sum(times) < 2:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times[1:] or times)


def wait_until(check: Callable[[], object], every: float = 1) -> None:
    """Asks seldom, because asking costs the other side CPU that may be being measured."""
    deadline = time.monotonic() + 1800
    while not check():
        assert time.monotonic() < deadline
        time.sleep(every)


def process_cpu(pid: int) -> float:
    """With all that it has started, living or dead."""
    total, root = 0.0, psutil.Process(pid)
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def peak_megabytes(pid: int) -> float:
    with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def _postgres_cpu() -> float:
    in_use = os.environ.get("DATABASE_URL")
    return process_cpu(int(os.environ["POSTGRES_PID"])) if in_use else 0


def _in_process(scenario: str, database_url: str, shape: dict[str, Any]) -> Results:
    import django

    with TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="fleet.settings",
            FLEET_DATA_DIR=folder,
            DATABASE_URL=database_url,
            REDIS_URL="",
            FLEET_WEBHOOK_ALLOW="127.0.0.1",
            NO_GCE_CHECK="true",
        )
        django.setup()
        import_module("fleet.management.base").prepare_database()
        module, function = scenario.rsplit(".", 1)
        measure = getattr(import_module(f"benchmarks.{module}"), function)
        garbage.settle()
        results: Results = measure(**shape)
        return results
