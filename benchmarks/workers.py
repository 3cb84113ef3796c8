"""Real worker processes: their memory, how soon they alert, and how they scale."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median
from threading import Event
from typing import Any

import requests
from django.conf import settings
from django.utils import timezone

from benchmarks.cloud import Cloud, simulated
from benchmarks.harness import Results, peak_megabytes, process_cpu, wait_until
from benchmarks.polling import watch
from benchmarks.reading import browser
from fleet.actions.destinations import DestinationInput, create_destination
from fleet.actions.rules import RuleInput, save_rule
from fleet.domain.feeds import FeedKind
from fleet.domain.roles import COMMAND_LINE
from fleet.store.models import AT_ONCE, Feed, Outage
from fleet.store.pulses import Duty, last_turn
from tests.notify.receiver import Receiver
from tests.support.processes import eventually, reserved_port
from tests.support.services import Redis

DASHBOARDS = 50
REFRESH_SECONDS = 10


@contextmanager
def started(*arguments: str, **variables: str) -> Iterator[int]:
    command = [sys.executable, "-m", "fleet", *arguments]
    with subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.DEVNULL
    ) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


@contextmanager
def serving() -> Iterator[str]:
    port = reserved_port()
    with started("web", "--port", str(port)):
        eventually(lambda: requests.get(f"http://127.0.0.1:{port}/readyz").ok)
        yield f"http://127.0.0.1:{port}/"


def worker(**shape: Any) -> Results:
    with simulated(**shape) as cloud, Receiver() as receiver, started_watching(cloud) as pid:
        alone = median(_round(cloud) for _ in range(3))
        with _dashboards():
            watched = median(_round(cloud) for _ in range(9))
        before = process_cpu(pid)
        time.sleep(30)
        return {
            "A round of polls by a worker, s": alone,
            f"The same with {DASHBOARDS} dashboards open, s": watched,
            "Worker's CPU between polls, s a minute": 2 * (process_cpu(pid) - before),
            "From the poll to the first attempt, s": _alert_delay(cloud, receiver),
            "Worker's peak memory, MB": peak_megabytes(pid),
        }


def scaling(workers: int, **shape: Any) -> Results:
    with simulated(**shape) as cloud, Redis() as redis, ExitStack() as stack:
        watch(cloud)
        for part in ["beat", *["worker"] * workers]:
            stack.enter_context(started(part, REDIS_URL=redis.url))
        _wait_for_polls()
        return {"Nodes polled a second": shape["nodes"] / median(_round(cloud) for _ in range(3))}


@contextmanager
def started_watching(cloud: Cloud) -> Iterator[int]:
    watch(cloud)
    with started("worker") as pid:
        _wait_for_polls()
        yield pid


def _wait_for_polls() -> None:
    wait_until(lambda: not Feed.objects.filter(due_at=AT_ONCE).exists(), every=0.05)


def _round(cloud: Cloud) -> float:
    """From the start of the first poll to the end of the last."""
    cloud.next_minute()
    feeds = Feed.objects.filter(kind=FeedKind.DIRECTOR_NODES)
    feeds.update(due_at=AT_ONCE)
    _wait_for_polls()
    first = min(feed.polled_at for feed in feeds if feed.polled_at)
    return (timezone.now() - first).total_seconds()


def _alert_delay(cloud: Cloud, receiver: Receiver) -> float:
    """A rule that fires for an outage that begins in the next poll, and for no earlier one."""
    hook = DestinationInput(name="hook", kind="webhook", url=receiver.url, default_rules=False)
    destination, _ = create_destination(COMMAND_LINE, hook)
    Outage.objects.update(witnessed=False)
    rule = RuleInput(
        name="bench", condition="nodes_lost", threshold=1, destinations=[destination.pk]
    )
    save_rule(COMMAND_LINE, rule)
    evaluated = last_turn(Duty.EVALUATED)
    wait_until(lambda: last_turn(Duty.EVALUATED) != evaluated, every=0.1)
    while not (outage := Outage.objects.filter(witnessed=True).order_by("start").first()):
        _round(cloud)
    receiver.wait_for(1, timeout=60)
    return time.time() - outage.start / 1000


@contextmanager
def _dashboards() -> Iterator[None]:
    stop = Event()
    session = browser().cookies[settings.SESSION_COOKIE_NAME]

    def refresh(number: int) -> None:
        stop.wait(number * REFRESH_SECONDS / DASHBOARDS)
        while not stop.is_set():
            cookies = {session.key: session.value}
            page = requests.get(url, cookies=cookies, allow_redirects=False)
            assert page.status_code == 200
            stop.wait(REFRESH_SECONDS)

    with serving() as url, ThreadPoolExecutor(DASHBOARDS) as pool:
        readers = pool.map(refresh, range(DASHBOARDS))
        try:
            yield
        finally:
            stop.set()
        list(readers)
