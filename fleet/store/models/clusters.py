from datetime import datetime
from functools import cached_property

import msgspec
from django.db import models

from fleet.domain.clusters import ClusterConfig
from fleet.domain.names import name_part, short_name
from fleet.domain.nodes import Placement
from fleet.domain.time import is_stale
from fleet.store.fields import StructEncoder
from fleet.store.models.sources import Source


class Cluster(models.Model):
    """One life of a cluster. Deleting it and reusing its name makes another row."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="clusters")
    kind = models.TextField()
    name = models.TextField(db_index=True)
    location = models.TextField()
    uid = models.TextField(default="")
    created_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    state = models.TextField(default="")
    detail = models.TextField(default="")
    error = models.TextField(default="")
    reconciling_since = models.DateTimeField(null=True)
    labels = models.JSONField(default=dict)
    configuration = models.JSONField(encoder=StructEncoder)
    mounts = models.JSONField(default=dict)
    """From the configuration: each Lustre instance, and the node sets that mount it."""
    backup_since = models.DateTimeField(null=True)
    """When the present backup schedule was first seen."""

    observed_at = models.DateTimeField(null=True)
    """The last complete node listing, by the wall clock."""
    interval = models.PositiveIntegerField(default=0)
    """The poll interval that was in force at that listing."""
    history_start = models.BigIntegerField(null=True)
    history_end = models.BigIntegerField(null=True)
    """The same listing in history's milliseconds, which never step back."""
    blind_ms = models.BigIntegerField(default=0)
    """The length of all gaps so far."""
    counts = models.JSONField(default=list)
    """The live nodes, as rows of [group id, status, raw state, number of nodes]."""

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(ended_at=None), name="one_live_cluster_per_name"
            )
        ]

    @property
    def cluster_id(self) -> str:
        return short_name(self.name)

    @property
    def project(self) -> str:
        return name_part(self.name, "projects")

    @cached_property
    def config(self) -> ClusterConfig:
        return msgspec.convert(self.configuration, ClusterConfig)

    def is_stale(self, now: datetime) -> bool:
        return self.ended_at is None and is_stale(self.observed_at, self.interval, now)


class ConfigVersion(models.Model):
    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="versions")
    changed_after = models.DateTimeField(null=True)
    """The listing before the one that showed this version. Empty for the first version."""
    seen_at = models.DateTimeField()
    configuration = models.JSONField(encoder=StructEncoder)


class NodeGroup(models.Model):
    """The nodes of a cluster that share a placement. Counts and rollups are kept per group."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="groups")
    nodeset = models.TextField()
    machine_type = models.TextField()
    gpus = models.FloatField()
    provisioning = models.TextField()
    zone = models.TextField()
    partitions = models.JSONField()

    @property
    def placement(self) -> Placement:
        partitions = tuple(self.partitions)
        return Placement(
            self.nodeset, self.machine_type, self.gpus, self.provisioning, self.zone, partitions
        )
