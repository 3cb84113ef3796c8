"""What happened to the nodes. Every time here is in milliseconds since 1970.

A gap in observation splits no span. Instead, `watch_start` and `watch_end` are read off the
cluster's watch clock, which stands still during gaps: their difference is the time observed.
"""

from django.db import models

from fleet.domain.incidents import INCIDENT_SIZE
from fleet.store.models.clusters import Cluster, NodeGroup
from fleet.store.models.nodes import Node


class Span(models.Model):
    """A finished stretch in which a node's status, reason and group stayed the same."""

    pk = models.CompositePrimaryKey("node_id", "end")
    end = models.BigIntegerField()
    start = models.BigIntegerField()
    watch_start = models.BigIntegerField()
    watch_end = models.BigIntegerField()
    since = models.BigIntegerField()
    node = models.ForeignKey(Node, models.CASCADE, related_name="spans", db_index=False)
    # Unconstrained, or deleting a group would scan every span.
    group = models.ForeignKey(
        NodeGroup, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    status = models.TextField()
    reason = models.TextField()


class Gap(models.Model):
    """The time between two listings that were too far apart to vouch for it."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="gaps")
    start = models.BigIntegerField()
    end = models.BigIntegerField()


class Census(models.Model):
    """A cluster's counts from `time` until the next census, written only when they change."""

    pk = models.CompositePrimaryKey("cluster_id", "time")
    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="+", db_index=False)
    time = models.BigIntegerField()
    counts = models.BinaryField()
    """Read and written by `fleet.domain.census`."""


class Rollup(models.Model):
    """A group's node-milliseconds per status in one bucket, up to the cluster's last listing."""

    pk = models.CompositePrimaryKey("group_id", "width", "start")
    group = models.ForeignKey(NodeGroup, models.CASCADE, related_name="+", db_index=False)
    width = models.IntegerField()
    start = models.BigIntegerField()

    down = models.BigIntegerField()
    repairing = models.BigIntegerField()
    drained = models.BigIntegerField()
    maintenance = models.BigIntegerField()
    draining = models.BigIntegerField()
    busy = models.BigIntegerField()
    idle = models.BigIntegerField()
    up = models.BigIntegerField()
    starting = models.BigIntegerField()
    off = models.BigIntegerField()
    unknown = models.BigIntegerField()


class Outage(models.Model):
    """A run of out statuses on one node, with the node's details as they were when it began."""

    node = models.ForeignKey(Node, models.CASCADE, related_name="outages")
    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="outages", db_index=False)
    group = models.ForeignKey(NodeGroup, models.CASCADE, related_name="+", db_index=False)
    started_after = models.BigIntegerField(null=True)
    """The listing before `start`. Empty when the node was out at the first listing."""
    start = models.BigIntegerField()
    ended_after = models.BigIntegerField(null=True)
    end = models.BigIntegerField(null=True)
    watch_start = models.BigIntegerField()
    watch_end = models.BigIntegerField(null=True)
    witnessed = models.BooleanField()
    """False when it began unseen: before the first listing, or in a gap."""
    reason = models.TextField()
    cause = models.TextField()
    instance = models.TextField()
    sub_block = models.TextField()
    host = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["node"], condition=models.Q(end=None), name="one_open_outage_per_node"
            )
        ]
        indexes = [
            models.Index(fields=["start", "id"], name="outages_by_start"),
            models.Index(fields=["end"], name="outages_by_end"),
            models.Index(fields=["cluster", "start"], name="outages_of_cluster"),
        ]


class Burst(models.Model):
    """A cluster's witnessed outages, each starting soon after the last. Enough make an incident."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="+", db_index=False)
    start = models.BigIntegerField()
    last_start = models.BigIntegerField()
    outages = models.IntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["cluster", "last_start"], name="bursts_of_cluster"),
            models.Index(
                fields=["start", "id"],
                condition=models.Q(outages__gte=INCIDENT_SIZE),
                name="incidents",
            ),
        ]


class Pruning(models.Model):
    """The single row that says how far detail has been pruned."""

    before = models.BigIntegerField()
