"""What the workers do. One tick a second starts whatever the database says is due."""

from collections.abc import Callable
from datetime import timedelta
from threading import BoundedSemaphore, Event

from celery import signals
from django.conf import settings
from django.db import close_old_connections, connection
from django.utils import timezone

from fleet.alerts import evaluation, heartbeat, outbox
from fleet.celery import app
from fleet.ingest import leases, pruning, rounds
from fleet.queries.health import WORKER_SILENCE
from fleet.store.pulses import Duty, last_turn, record_turn, take_turn

stopping = Event()


class Lane:
    """Caps the threads that one kind of work may take, so that it cannot crowd out another."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._slots = BoundedSemaphore(width)

    def drain(self, do_next: Callable[[], bool | None]) -> None:
        if self._slots.acquire(blocking=False):
            try:
                while not stopping.is_set() and do_next():
                    pass
            finally:
                self._slots.release()
                # SQLite keeps megabytes of pages and statements for each thread, and opens quickly.
                if connection.vendor == "sqlite":
                    connection.close()


_polls, _sends = Lane(rounds.POLLERS), Lane(outbox.SENDERS)
_evaluations, _prunings = Lane(1), Lane(1)
# Two more for the tick and the heartbeat.
THREADS = sum(lane.width for lane in (_polls, _sends, _evaluations, _prunings)) + 2


@signals.task_prerun.connect
def _drop_broken_connection(**_: object) -> None:
    close_old_connections()


@app.task
def tick() -> None:
    now = timezone.now()
    previous = last_turn(Duty.TICK)
    if take_turn(Duty.TICK, timedelta(seconds=5), now):
        leases.evict_stalled_writers()
        if previous is None or abs(now - previous) > WORKER_SILENCE:
            record_turn(Duty.RESUME, now)
        # Every time, since a poll that began before the step can end well after it.
        rounds.recover_from_clock_step(now)
        if settings.FLEET_HEARTBEAT_URL and take_turn(Duty.HEARTBEAT, heartbeat.EVERY, now):
            beat.delay()
        if take_turn(Duty.PRUNE, pruning.EVERY, now):
            prune.delay()
    if take_turn(Duty.EVALUATE, evaluation.EVERY, now):
        evaluate.delay()
    _start_deliveries()
    for _ in range(rounds.count_due(now)):
        poll.delay()


@app.task
def poll() -> None:
    _polls.drain(rounds.poll_next_due)


@app.task
def evaluate() -> None:
    _evaluations.drain(lambda: evaluation.evaluate(timezone.now()))
    _start_deliveries()


@app.task
def deliver() -> None:
    _sends.drain(outbox.deliver_next)


@app.task
def beat() -> None:
    heartbeat.beat(timezone.now())


@app.task
def prune() -> None:
    batches = pruning.prune(timezone.now())
    _prunings.drain(lambda: next(batches, None) is not None)


def _start_deliveries() -> None:
    for _ in range(outbox.count_waiting(timezone.now())):
        deliver.delay()
