"""The heart of the story: GPUs fall off the bus during an update that never seems to end."""

from fleet.simulator.model import conditions
from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.clusters import Cluster
from fleet.simulator.model.conditions import Condition
from fleet.simulator.model.node_sets import RESERVED, SPOT, Growth, NodeSet
from fleet.simulator.model.operations import Operation, Step
from fleet.simulator.model.outages import Episode
from fleet.simulator.story.stage import Stage

_BURST_NODES = range(32, 46)
_FLAKY_NODE = 17
_CONTRADICTORY_NODE = 9


def train_a(stage: Stage, lustre: str) -> Cluster:
    size = stage.sizes["train-a-a3u"]
    stuck = update(stage.ago(minutes=55), "a3u", seconds=6 * HOUR)
    stage.witness(stuck.start, -1, 0.5, 2, 8)
    growth = Growth(stuck.start, size // 12)
    added = range(size - growth.nodes, size)
    episodes = (
        Episode(added, growth.at, growth.at + 6 * MINUTE, conditions.STARTING),
        *_burst(stage),
        *_flaky_node(stage),
        on_node(_CONTRADICTORY_NODE, stage.ago(hours=5), 3 * DAY, conditions.BUSY_WITHOUT_A_VM),
        on_node(60, stage.ago(minutes=20), 3 * HOUR, conditions.draining("NCCL test is slow")),
    )
    node_sets = (
        NodeSet("a3u", "a3-ultragpu-8g", RESERVED, size, ("train", "all"), episodes, growth),
        NodeSet("spot", "a3-highgpu-8g", SPOT, stage.sizes["train-a-spot"], ("spot", "all")),
    )
    history = (*_earlier_updates(stage), stuck)
    created = stage.ago(days=140)
    return Cluster(
        stage.training, "train-a", "Pre-training", created, node_sets, history, lustre=lustre
    )


def on_node(index: int, start: int, seconds: int, condition: Condition) -> Episode:
    return Episode(range(index, index + 1), start, start + seconds, condition)


def update(start: int, node_set: str, *, seconds: int) -> Operation:
    """An update that spends `seconds` on its node set."""
    steps = (
        Step("updateOrchestrator", MINUTE),
        Step("updateNodeset", seconds, {"nodesets": [node_set]}),
        Step("updateLoginNode", 40),
        Step("checkClusterHealth", 50),
    )
    return Operation("update", start, steps)


def _earlier_updates(stage: Stage) -> list[Operation]:
    updates = []
    for days, minutes in ((24, 7), (19, 9), (14, 6), (8, 8), (3, 7)):
        start = stage.ago(days=days, hours=minutes)
        updates.append(update(start, "a3u", seconds=minutes * MINUTE))
        # Just inside each end of the long step, and just after it, to pin its length down.
        stage.witness(start, 1.1, minutes + 0.9, minutes + 2.6)
    return updates


def _burst(stage: Stage) -> list[Episode]:
    start = stage.ago(minutes=42)
    stage.witness(start, -1, 1, 2, 3)
    return [
        on_node(
            node,
            start + 13 * order,
            8 * HOUR + order * 20 * MINUTE,
            conditions.drained(f"XID 79: GPU {node * 3 % 8} has fallen off the bus"),
        )
        for order, node in enumerate(_BURST_NODES)
    ]


def _flaky_node(stage: Stage) -> list[Episode]:
    """Each outage is long enough for a backfill to see; the last one is still open."""
    fault = conditions.drained("XID 94: contained ECC error on GPU 6")
    return [
        on_node(_FLAKY_NODE, stage.ago(days=days, hours=10), 14 * HOUR, fault)
        for days in (24, 19, 14, 8, 7, 3, 0)
    ]
