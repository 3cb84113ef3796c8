"""The other Cluster Director clusters of the story."""

from dataclasses import replace

from fleet.simulator.model import conditions
from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.clusters import Cluster
from fleet.simulator.model.node_sets import DYNAMIC, ON_DEMAND, RESERVED, SPOT, NodeSet
from fleet.simulator.model.operations import CANCELLED, Failure, Operation, Step
from fleet.simulator.model.outages import Episode
from fleet.simulator.story.sizes import BATCH_CLUSTERS
from fleet.simulator.story.stage import Stage
from fleet.simulator.story.train_a import on_node, update


def other_clusters(stage: Stage) -> list[Cluster]:
    named = [_train_b(stage), _eval(stage), _research(stage), _serve(stage), _pilot(stage)]
    return named + _batch_clusters(stage)


def _train_b(stage: Stage) -> Cluster:
    """A burst that is over, a maintenance period, and an update that failed."""
    size = stage.sizes["train-b-a4"]
    burst, maintenance = stage.ago(days=9, hours=3), stage.ago(days=5, hours=6)
    stage.witness(burst, -1, 2, 190)
    stage.witness(maintenance, 1, 241)
    episodes = (
        *(on_node(n, burst + 10 * n, 3 * HOUR, conditions.NOT_RESPONDING) for n in range(8)),
        Episode(
            range(size // 2, size), maintenance, maintenance + 4 * HOUR, conditions.MAINTENANCE
        ),
    )
    shortage = on_node(3, stage.ago(hours=2), 5 * HOUR, conditions.NO_CAPACITY)
    flex = stage.sizes["train-b-flex"]
    node_sets = (
        NodeSet("a4", "a4-highgpu-8g", RESERVED, size, ("train",), episodes),
        NodeSet("flex", "a3-highgpu-8g", DYNAMIC, flex, ("flex",), (shortage,)),
    )
    failure = Failure(5 * MINUTE, 8, "Reservation a4 has no room for 16 more instances.")
    failed = replace(update(stage.ago(hours=4), "a4", seconds=8 * MINUTE), failure=failure)
    stage.witness(failed.start, 2, 5.5)
    created = stage.ago(days=75)
    return Cluster(stage.training_east, "train-b", "Post-training", created, node_sets, (failed,))


def _eval(stage: Stage) -> Cluster:
    """Reconciling for no reason. Vertex lists the VMs of `shared` too."""
    node_sets = (
        NodeSet("l4", "g2-standard-24", ON_DEMAND, stage.sizes["eval-l4"], ("eval",)),
        NodeSet("shared", "a3-highgpu-8g", RESERVED, stage.sizes["eval-shared"], ("eval", "large")),
    )
    adrift = range(stage.ago(hours=3), stage.anchor + 2 * DAY)
    return Cluster(
        stage.training, "eval", "Evaluation", stage.ago(days=90), node_sets, adrift=adrift
    )


def _research(stage: Stage) -> Cluster:
    """Preemptions, a cancelled update, and a release every so often from the anchor on."""
    preempted = tuple(
        on_node(node, stage.ago(minutes=minutes), HOUR, conditions.PREEMPTED)
        for node, minutes in ((4, 30), (11, 12))
    )
    sizes = stage.sizes
    node_sets = (
        NodeSet("a3m", "a3-megagpu-8g", RESERVED, sizes["research-a3m"], ("batch", "debug")),
        NodeSet(
            "spot", "a3-highgpu-8g", SPOT, sizes["research-spot"], ("batch", "spot"), preempted
        ),
        NodeSet("flex", "g2-standard-48", DYNAMIC, sizes["research-flex"], ("flex",)),
    )
    cancelled = replace(
        update(stage.ago(days=2, hours=5), "spot", seconds=7 * MINUTE),
        failure=Failure(3 * MINUTE, CANCELLED, "The operation was cancelled."),
    )
    stage.witness(cancelled.start, 2)
    rollout = update(stage.anchor + MINUTE, "flex", seconds=3 * MINUTE)
    created = stage.ago(days=200)
    return Cluster(
        stage.research, "research", "Experiments", created, node_sets, (cancelled,), rollout
    )


def _serve(stage: Stage) -> Cluster:
    steps = (
        Step("createOrchestrator", 4 * MINUTE),
        Step("createLoginNode", 2 * MINUTE),
        Step("createNodeset", 6 * MINUTE, {"nodesets": ["l4"]}),
        Step("createPartition", MINUTE, {"partitions": ["serve"]}),
        Step("checkClusterHealth", MINUTE),
    )
    create = Operation("create", stage.ago(days=12, hours=2), steps)
    stage.witness(create.start, 7, 15)
    size = stage.sizes["serve-l4"]
    starting = Episode(range(size), create.start, create.end, conditions.STARTING)
    node_set = NodeSet("l4", "g2-standard-48", ON_DEMAND, size, ("serve",), (starting,))
    return Cluster(stage.serving, "serve", "Batch inference", create.start, (node_set,), (create,))


def _pilot(stage: Stage) -> Cluster:
    """Gone before the anchor, so its nodes are not part of the total."""
    steps = (
        Step("deletePartition", MINUTE, {"partitions": ["pilot"]}),
        Step("deleteNodeset", 4 * MINUTE, {"nodesets": ["a3m"]}),
        Step("deleteLoginNode", MINUTE),
        Step("deleteOrchestrator", 2 * MINUTE),
    )
    delete = Operation("delete", stage.ago(days=17, hours=1), steps)
    stage.witness(delete.start, 3, 9)
    size = stage.sizes["research-a3m"] // 5
    deleting = Episode(range(size), delete.start, delete.end, conditions.DELETING)
    node_set = NodeSet("a3m", "a3-megagpu-8g", RESERVED, size, ("pilot",), (deleting,))
    return Cluster(stage.research, "pilot", "Trial", stage.ago(days=60), (node_set,), (delete,))


def _batch_clusters(stage: Stage) -> list[Cluster]:
    """Uneventful clusters that carry the bulk of a large fleet."""
    sites = (stage.training, stage.training_east, stage.research, stage.serving)
    clusters = []
    for number, name in enumerate(BATCH_CLUSTERS):
        if size := stage.sizes.get(f"{name}-a3m"):
            node_set = NodeSet("a3m", "a3-megagpu-8g", RESERVED, size, ("batch",))
            site = sites[number % len(sites)]
            clusters.append(Cluster(site, name, "Batch", stage.ago(days=100), (node_set,)))
    return clusters
