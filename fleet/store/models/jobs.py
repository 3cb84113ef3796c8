from django.db import models

from fleet.store.fields import StructEncoder
from fleet.store.models.sources import Listed


class Job(Listed):
    display_name = models.TextField()
    created_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    timeout_seconds = models.FloatField()
    restarts = models.TextField()
    network = models.TextField()
    error = models.TextField()
    pools = models.JSONField(encoder=StructEncoder)
    mounts = models.JSONField(encoder=StructEncoder)

    class Meta:
        indexes = [
            models.Index(fields=["created_at", "id"], name="jobs_by_time"),
            models.Index(fields=["state", "created_at", "id"], name="jobs_by_state"),
            models.Index(fields=["ended_at"], name="jobs_by_end"),
        ]


class JobMount(models.Model):
    """Finds the jobs that mount an address without reading every job."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="mount_addresses")
    address = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["address", "job"], name="jobs_of_address")]
