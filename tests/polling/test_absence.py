"""A listing proves the absence of what it would have listed, and of nothing else."""

from fleet.store.models import Cluster, Node
from tests.support import google
from tests.support.google import node, training, training_node


def test_an_empty_region_ends_no_cluster_of_another(world):
    world.watch(locations=["us-central1", "us-east4"])
    world.fleet(node("n"))
    world.poll()
    world.fail("unavailable", "us-central1")
    world.poll(minutes=1)
    assert Cluster.objects.get(name=google.CLUSTER).ended_at is None
    assert Node.objects.get().left is None


def test_a_training_cluster_that_is_fetched_with_no_nodes_has_none(world, viewer):
    world.training(training(nodes=[training_node("t-1")]))
    world.poll()
    world.training(training())
    world.poll(minutes=1)
    assert viewer.items("/nodes") == []
