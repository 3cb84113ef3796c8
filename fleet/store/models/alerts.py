from datetime import timedelta
from uuid import uuid4

from django.db import models

from fleet.domain.alerting import Timing
from fleet.store.fields import StructEncoder


class Scoped(models.Model):
    """An empty field narrows nothing."""

    project = models.TextField(default="")
    cluster = models.TextField(default="")
    label = models.TextField(default="")
    nodeset = models.TextField(default="")

    class Meta:
        abstract = True


class Destination(models.Model):
    name = models.TextField(unique=True)
    kind = models.TextField()
    sealed = models.TextField()
    """The URL and the key, encrypted."""
    disabled_reason = models.TextField(default="")
    resent_at = models.DateTimeField(null=True)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)


class Rule(Scoped):
    name = models.TextField(unique=True)
    condition = models.TextField()
    threshold = models.FloatField()
    ignore_expected = models.BooleanField(default=False)
    severity = models.TextField()
    for_seconds = models.IntegerField(default=0)
    keep_firing_seconds = models.IntegerField(default=0)
    remind_seconds = models.IntegerField(default=0)
    enabled = models.BooleanField(default=True)
    is_default = models.BooleanField(default=False)
    destinations = models.ManyToManyField(Destination, related_name="rules")

    @property
    def timing(self) -> Timing:
        return Timing(
            timedelta(seconds=self.for_seconds), timedelta(seconds=self.keep_firing_seconds)
        )


class Alert(models.Model):
    """One episode of a rule on a subject. It copies what it needs to outlive its rule."""

    key = models.UUIDField(default=uuid4)
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="alerts")
    rule_name = models.TextField()
    condition = models.TextField()
    severity = models.TextField()
    subject = models.TextField()
    summary = models.TextField()
    project = models.TextField()
    cluster = models.TextField()

    state = models.TextField(db_index=True)
    started_at = models.DateTimeField()
    turning_since = models.DateTimeField(null=True)
    """Since when a pending alert has been true, or a firing one false, without a break."""
    fired_at = models.DateTimeField(null=True)
    resolved_at = models.DateTimeField(null=True)

    silenced = models.BooleanField(default=False)
    acknowledged_by = models.TextField(default="")
    told = models.JSONField(default=list)
    """The ids of the destinations that heard it fire, and so must hear it resolve."""
    notified_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["rule", "subject"],
                condition=models.Q(resolved_at=None),
                name="one_open_alert_per_subject",
            )
        ]


class Silence(Scoped):
    rule = models.ForeignKey(Rule, models.CASCADE, null=True, related_name="+")
    maintenance = models.BooleanField(default=False)
    """Out time within a maintenance window is reported as planned."""
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(db_index=True)
    author = models.TextField()
    comment = models.TextField()


class Delivery(models.Model):
    """The outbox, and the log of what became of each message."""

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="deliveries")
    rule_name = models.TextField()
    """A destination gets the messages of one rule in order."""
    summary = models.TextField()
    notice = models.JSONField(encoder=StructEncoder)
    routine = models.BooleanField(default=False)
    """Only restates what is firing. It is tried once and leaves no log."""

    state = models.TextField()
    created_at = models.DateTimeField()
    due_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    attempts = models.IntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    status = models.IntegerField(null=True)
    reply = models.TextField(default="")

    class Meta:
        indexes = [models.Index(fields=["state", "destination", "rule_name", "id"], name="outbox")]
