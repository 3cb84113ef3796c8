"""What the workers do. One tick a second starts whatever the database says is due."""

from collections.abc import Callable
from datetime import timedelta
from threading import BoundedSemaphore, Event

from celery import signals
from django.db import close_old_connections
from django.utils import timezone

from fleet.celery import EXPIRES_SECONDS, app
from fleet.ingest import rounds
from fleet.store.pulses import TICK, take_turn

stopping = Event()


class Lane:
    """Caps the threads that one kind of work may take, so that it cannot crowd out another."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._slots = BoundedSemaphore(width)

    def drain(self, do_next: Callable[[], bool]) -> None:
        if self._slots.acquire(blocking=False):
            try:
                while not stopping.is_set() and do_next():
                    pass
            finally:
                self._slots.release()


_polls = Lane(rounds.POLLERS)
THREADS = _polls.width + 2


@signals.task_prerun.connect
def _drop_broken_connection(**_: object) -> None:
    close_old_connections()


@app.task
def tick() -> None:
    now = timezone.now()
    if take_turn(TICK, timedelta(seconds=5), now):
        rounds.recover_from_clock_step(now)
    for _ in range(rounds.count_due(now)):
        poll.apply_async(expires=EXPIRES_SECONDS)


@app.task
def poll() -> None:
    _polls.drain(rounds.poll_next_due)
