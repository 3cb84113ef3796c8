from django.db import models
from django.utils import timezone

from fleet.domain.feeds import Health
from fleet.domain.names import region_of
from fleet.domain.time import EPOCH

AT_ONCE = EPOCH
"""The due time of a feed that is new or was asked for, which goes ahead of all others."""


class Source(models.Model):
    """A Google Cloud project. Its row is also the lock that orders all writes about the project."""

    project = models.TextField(unique=True)
    number = models.TextField(default="")
    locations = models.JSONField(default=list)
    interval = models.PositiveIntegerField(default=60)
    paused = models.BooleanField(default=False)
    watched_since = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)

    def watches(self, location: str) -> bool:
        in_regions = not self.locations or region_of(location) in self.locations
        return in_regions and self.removed_at is None


class Feed(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, related_name="feeds", db_index=False)
    kind = models.TextField()
    parent = models.TextField()

    due_at = models.DateTimeField(default=AT_ONCE)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)

    health = models.TextField(default=Health.PENDING)
    polled_at = models.DateTimeField(null=True)
    succeeded_at = models.DateTimeField(null=True)
    stale_at = models.DateTimeField(null=True)
    items = models.IntegerField(default=0)
    cursor = models.JSONField(default=dict)

    failures = models.IntegerField(default=0)
    problem = models.TextField(default="")
    cause = models.TextField(default="")
    remedy = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source", "kind", "parent"], name="one_feed_per_listing"
            )
        ]
        indexes = [models.Index(fields=["due_at", "id"], name="feeds_in_due_order")]


class Listed(models.Model):
    """A resource that Fleet keeps after Google stops listing it."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    name = models.TextField(unique=True)
    location = models.TextField()
    state = models.TextField()
    fingerprint = models.BigIntegerField()
    gone_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class Pulse(models.Model):
    """When a recurring duty was last taken up, and when it is next due."""

    duty = models.TextField(primary_key=True)
    started_at = models.DateTimeField()
    due_at = models.DateTimeField()
