import os
import sys
import warnings
from threading import Thread, Timer
from typing import Any

from celery import signals
from celery.beat import Service
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connection

from fleet import tasks
from fleet.celery import app
from fleet.management.base import FleetCommand
from fleet.management.processes import STOP_SECONDS, stop_with_supervisor


class Command(FleetCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        stop_with_supervisor()
        connection.close()
        # The warning is about pickled messages, which Fleet does not accept.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        signals.worker_shutting_down.connect(_stop_soon)
        worker = app.Worker(
            pool_cls="threads",
            concurrency=tasks.THREADS,
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        if not settings.FLEET_REDIS_URL:
            # The in-memory broker lives in this process, so beat has to be one of its threads.
            Thread(target=Service(app).start, name="beat", daemon=True).start()
        worker.start()
        sys.exit(worker.exitcode)


def _stop_soon(**_: object) -> None:
    """Work that hangs is abandoned. That loses nothing: its lease lapses and it is done again."""
    tasks.stopping.set()
    deadline = Timer(STOP_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()
