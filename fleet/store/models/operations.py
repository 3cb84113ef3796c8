import msgspec
from django.db import models

from fleet.domain.operations import Step
from fleet.store.fields import StructEncoder
from fleet.store.models.sources import Listed


class Operation(Listed):
    api = models.TextField()
    verb = models.TextField()
    target = models.TextField(db_index=True)
    error = models.TextField()
    message = models.TextField()
    created_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    last_running_at = models.DateTimeField(null=True)
    """For one that has ended, the last listing that showed it running."""
    steps = models.JSONField(encoder=StructEncoder)

    class Meta:
        indexes = [
            models.Index(fields=["created_at", "id"], name="operations_by_time"),
            models.Index(fields=["state", "created_at"], name="operations_by_state"),
        ]

    @property
    def timed_steps(self) -> list[Step]:
        return msgspec.convert(self.steps, list[Step])
