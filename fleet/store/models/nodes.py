from django.db import models

from fleet.store.models.clusters import Cluster, NodeGroup


class Node(models.Model):
    """A node as last listed. The row doubles as its open span; times are in milliseconds."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="nodes", db_index=False)
    name = models.TextField()
    sort_key = models.BinaryField()
    fingerprint = models.BigIntegerField(null=True)
    """Of the fields that Google gave. Empty once the node has left."""
    joined = models.BigIntegerField()
    """The latest time, if it has left and come back."""
    left = models.BigIntegerField(null=True)

    group = models.ForeignKey(NodeGroup, models.CASCADE, related_name="+", db_index=False)
    status = models.TextField()
    reason = models.TextField()
    since = models.BigIntegerField()
    """When the status began. A span also starts when only the reason or the group changes."""
    start = models.BigIntegerField()
    watch_start = models.BigIntegerField()

    state = models.TextField()
    vm_state = models.TextField()
    flags = models.TextField()
    message = models.TextField()
    comment = models.TextField()
    disagreement = models.TextField()
    disagreement_since = models.BigIntegerField(null=True)

    instance = models.TextField()
    vm = models.TextField()
    instance_id = models.TextField()
    block = models.TextField()
    sub_block = models.TextField()
    host = models.TextField()
    shared_with = models.ForeignKey(
        Cluster, models.SET_NULL, null=True, related_name="shared_nodes", db_index=False
    )
    """The training cluster that lists this Cluster Director node's VM too."""
    shared_pool = models.TextField(db_default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["cluster", "name"], name="one_node_per_name")
        ]
        indexes = [
            # A poll reads its cluster's fingerprints from this index alone.
            models.Index(fields=["cluster", "fingerprint"], name="node_fingerprints"),
            models.Index(fields=["sort_key", "id"], name="nodes_by_name"),
            models.Index(fields=["status", "sort_key", "id"], name="nodes_by_status"),
            models.Index(fields=["since", "id"], name="nodes_by_age"),
            models.Index(fields=["vm"], name="nodes_by_vm"),
            models.Index(
                fields=["disagreement_since"],
                condition=models.Q(disagreement_since__isnull=False),
                name="disagreeing_nodes",
            ),
            models.Index(
                fields=["shared_with"],
                condition=models.Q(shared_with__isnull=False),
                name="shared_nodes",
            ),
        ]


class Event(models.Model):
    """What a training cluster reported, or a replacement that Fleet noticed."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="events", db_index=False)
    time = models.DateTimeField()
    type = models.TextField()
    message = models.TextField()
    fingerprint = models.BigIntegerField()
    nodes = models.ManyToManyField(Node, related_name="events")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["cluster", "time", "fingerprint"], name="one_per_event")
        ]
        indexes = [models.Index(fields=["time", "id"], name="events_by_time")]
