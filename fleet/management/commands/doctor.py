import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any, NamedTuple

import redis
from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from fleet.alerts.sealing import SealError, unseal
from fleet.domain.feeds import Health, Problem
from fleet.ingest.probes import probe
from fleet.management.base import FleetCommand, prepare_database
from fleet.queries.health import vitals
from fleet.queries.sources import watched_sources
from fleet.store.models import Destination, Source

OK, FAILED, SKIPPED = "ok", "FAILED", "skipped"


class Check(NamedTuple):
    outcome: str
    what: str
    remedy: str = ""


class Command(FleetCommand):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--local", action="store_true", help="leave out the checks of Google")

    def handle(self, *args: Any, local: bool, **options: Any) -> None:
        failed = False
        for check in _checks(local=local):
            self.say(f"{check.outcome:<8}{check.what}")
            if check.remedy:
                self.say(f"{'':<8}{check.remedy}")
            failed |= check.outcome == FAILED
        if failed:
            sys.exit(1)


def _checks(*, local: bool) -> Iterator[Check]:
    yield _broker()
    try:
        prepare_database()
    except Error as error:
        yield Check(FAILED, f"Database: {error}", "Check DATABASE_URL, and that the server is up.")
        return
    yield Check(OK, f"Database: {connection.display_name}, migrated")
    if vitals(timezone.now()).worker_alive:
        yield Check(OK, "Workers: beat and a worker are running")
    else:
        remedy = "Start `fleet up`, or `fleet worker` and, with Redis, `fleet beat`."
        yield Check(FAILED, "Workers: none was heard from in the last 30 s", remedy)
    yield _secret_key()
    if local:
        return
    sources = watched_sources().filter(paused=False)
    if not sources:
        yield Check(SKIPPED, "Google: no project is watched", "Run `fleet source add PROJECT`.")
    for source in sources:
        yield from _google(source)


def _broker() -> Check:
    if not settings.FLEET_REDIS_URL:
        return Check(OK, "Broker: inside the worker")
    try:
        redis.Redis.from_url(settings.FLEET_REDIS_URL, socket_timeout=5).ping()
    except (redis.RedisError, ValueError) as error:
        return Check(FAILED, f"Broker: {error}", "Check REDIS_URL, and that Redis is up.")
    return Check(OK, "Broker: Redis")


def _secret_key() -> Check:
    try:
        for sealed in Destination.objects.values_list("sealed", flat=True):
            unseal(sealed)
    except SealError as error:
        remedy = "Restore FLEET_SECRET_KEY or the secret_key file, or add the destinations again."
        return Check(FAILED, f"Secret key: {error}", remedy)
    return Check(OK, "Secret key: fits the stored data")


def _google(source: Source) -> Iterator[Check]:
    for each in probe(source):
        what, failure = f"{source.project}: {each.permission}", each.failure
        if not each.tried:
            yield Check(SKIPPED, f"{what}: nothing to try it on")
        elif failure is None:
            yield Check(OK, what)
        elif failure.problem is Problem.CREDENTIALS:
            yield Check(FAILED, f"Credentials: {failure.cause}", failure.remedy)
            return
        elif failure.health(expected_to_work=each.worked_before) is Health.NOT_ENABLED:
            yield Check(SKIPPED, f"{what}: not enabled", failure.remedy)
        else:
            yield Check(FAILED, f"{what}: {failure.cause}", failure.remedy)
