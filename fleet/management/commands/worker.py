import logging
import os
import signal
import sys
import warnings
from threading import Thread, Timer
from typing import Any

from celery.apps.worker import Worker
from celery.beat import Service
from celery.exceptions import SecurityWarning
from celery.worker import state
from django.conf import settings
from django.db import connection

from fleet import garbage, tasks
from fleet.celery import Metronome, app
from fleet.management.base import FleetCommand
from fleet.management.processes import STOP_SECONDS, stop_with_supervisor

logger = logging.getLogger(__name__)


class _Worker(Worker):
    def install_platform_tweaks(self, worker: object) -> None:
        """Celery's own handlers wait for every task, and write plain text into the log."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: _stop(0))


class Command(FleetCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        garbage.keep_flat()
        stop_with_supervisor()
        connection.close()
        # The warning is about pickled messages, which Fleet does not accept.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        worker = _Worker(
            app=app,
            pool_cls="threads",
            concurrency=tasks.THREADS,
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        if not settings.FLEET_REDIS_URL:
            # The in-memory broker lives in this process, so beat has to be one of its threads.
            Thread(target=_beat, name="beat", daemon=True).start()
        garbage.settle()
        worker.start()
        sys.exit(worker.exitcode)


def _beat() -> None:
    try:
        Service(app, scheduler_cls=Metronome).start()
    except Exception:
        logger.exception("Beat crashed, and the worker is of no use without it")
        _stop(1)


def _stop(status: int) -> None:
    """Work that hangs is abandoned. That loses nothing: its lease lapses and it is done again."""
    tasks.stopping.set()
    state.should_stop = status  # type: ignore[assignment]
    deadline = Timer(STOP_SECONDS, os._exit, [status])
    deadline.daemon = True
    deadline.start()
