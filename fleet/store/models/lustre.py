from django.db import models

from fleet.store.models.sources import Listed, Source


class Lustre(Listed):
    state_reason = models.TextField()
    description = models.TextField()
    filesystem = models.TextField()
    address = models.TextField()
    network = models.TextField()
    capacity_gib = models.BigIntegerField()
    throughput_per_tib = models.BigIntegerField()
    labels = models.JSONField()
    created_at = models.DateTimeField(null=True)
    maintenance_start = models.DateTimeField(null=True)
    maintenance_end = models.DateTimeField(null=True)


class Export(Listed):
    lustre = models.TextField()
    started_at = models.DateTimeField(db_index=True)
    ended_at = models.DateTimeField(null=True)
    path = models.TextField()
    bucket = models.TextField()
    destination = models.TextField()
    bytes_copied = models.BigIntegerField()
    objects_copied = models.BigIntegerField()
    objects_skipped = models.BigIntegerField()
    objects_failed = models.BigIntegerField()
    error = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["lustre", "started_at"], name="exports_of_instance"),
            models.Index(
                fields=["lustre", "bucket", "state", "started_at"], name="export_summaries"
            ),
        ]


class ExportWatch(models.Model):
    """A period in which no export in a zone can have gone unseen."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    location = models.TextField()
    start = models.DateTimeField()
    end = models.DateTimeField()
