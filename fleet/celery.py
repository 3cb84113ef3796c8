from datetime import datetime
from time import monotonic

from celery import Celery, signals
from celery.schedules import schedstate, schedule
from django.conf import settings

TICK_SECONDS = 1
EXPIRES_SECONDS = 5


class Steadily(schedule):
    """Celery's own interval reads the wall clock, and falls silent when that steps back."""

    _due = 0.0

    def is_due(self, last_run_at: datetime) -> schedstate:
        remaining = self._due - monotonic()
        if remaining > 0:
            return schedstate(False, remaining)
        self._due = monotonic() + self.seconds
        return schedstate(True, self.seconds)


# Messages are only nudges: what is due lives in the database, so the broker may lose any of them.
app = Celery("fleet", broker=settings.FLEET_REDIS_URL or "memory://localhost", fixups=[])
app.conf.update(
    beat_schedule={"tick": {"task": "fleet.tasks.tick", "schedule": Steadily(TICK_SECONDS)}},
    task_annotations={"*": {"expires": EXPIRES_SECONDS}},
    beat_scheduler="celery.beat:Scheduler",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={} if settings.FLEET_REDIS_URL else {"polling_interval": 0.1},
    imports=["fleet.tasks"],
    task_default_queue="fleet",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    # The in-memory broker stalls for seconds whenever a prefetch limit is reached.
    worker_prefetch_multiplier=1 if settings.FLEET_REDIS_URL else 0,
)


@signals.setup_logging.connect
def _keep_django_logging(**_: object) -> None:
    """Celery leaves logging alone if anything listens to this signal."""
