from celery import Celery, signals
from celery.beat import Scheduler
from django.conf import settings

TICK_SECONDS = 1
EXPIRES_SECONDS = 5


class Metronome(Scheduler):
    """Celery's own schedulers read the wall clock, and fall silent when that steps back."""

    def tick(self, *args: object, **kwargs: object) -> float:
        self.apply_entry(self.schedule["tick"], producer=self.producer)
        return TICK_SECONDS


# Messages are only nudges: what is due lives in the database, so the broker may lose any of them.
app = Celery("fleet", broker=settings.FLEET_REDIS_URL or "memory://localhost", fixups=[])
app.conf.update(
    beat_schedule={"tick": {"task": "fleet.tasks.tick", "schedule": TICK_SECONDS}},
    task_annotations={"*": {"expires": EXPIRES_SECONDS}},
    beat_scheduler=Metronome,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={} if settings.FLEET_REDIS_URL else {"polling_interval": 0.2},
    imports=["fleet.tasks"],
    task_default_queue="fleet",
    task_ignore_result=True,
    # Left unset, this draws a warning whenever Redis goes away. No task is acknowledged late.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    # The in-memory broker stalls for seconds whenever a prefetch limit is reached.
    worker_prefetch_multiplier=1 if settings.FLEET_REDIS_URL else 0,
)


@signals.setup_logging.connect
def _keep_django_logging(**_: object) -> None:
    """Celery leaves logging alone if anything listens to this signal."""
