"""What the nodes of a Cluster Director cluster are doing, and their JSON."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial

from fleet.simulator.cloud import LazyListing
from fleet.simulator.model import conditions
from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.clusters import Cluster
from fleet.simulator.model.conditions import Condition
from fleet.simulator.model.node_sets import DYNAMIC, ON_DEMAND, RESERVED, SPOT, NodeSet
from fleet.simulator.model.outages import Episode, recent_outages
from fleet.simulator.wire import encode, timestamp

_PREEMPTED_SHARE = 0.01
_BUSIEST_TIME_OF_DAY = 18 * HOUR


def node_listing(cluster: Cluster, now: int) -> LazyListing:
    return LazyListing(
        [
            (range(node_set.size_at(now)), _renderer(cluster, node_set, now))
            for node_set in cluster.node_sets
        ]
    )


def encode_node(
    cluster: Cluster, node_set: NodeSet, index: int, condition: Condition, since: int
) -> bytes:
    created = cluster.created if index < node_set.first_size else node_set.growth.at
    return _template(cluster, node_set, condition) % {
        b"index": index,
        b"created": _encoded_time(created),
        b"updated": _encoded_time(max(since, created)),
    }


def _renderer(cluster: Cluster, node_set: NodeSet, now: int) -> Callable[[int], bytes]:
    episodes = _latest_episodes(cluster, node_set, now)
    routine = cache(partial(_routine, cluster, node_set, now))

    def render(index: int) -> bytes:
        condition, since = routine(index // node_set.supply.nodes_per_job)
        if episode := episodes.get(index):
            if now < episode.end:
                condition, since = episode.condition, episode.start
            else:
                since = max(since, episode.end)
        return encode_node(cluster, node_set, index, condition, since)

    return render


def _latest_episodes(cluster: Cluster, node_set: NodeSet, now: int) -> dict[int, Episode]:
    episodes = list(node_set.episodes)
    if node_set.supply in (RESERVED, ON_DEMAND):
        # Chance spares the nodes that have a scripted fault, so every seed tells the same story.
        spared = {episode.nodes for episode in episodes if episode.condition.reason}
        seed = cluster.site.number(cluster.id, node_set.id)
        outages = recent_outages(seed, node_set.size, now)
        episodes += (outage for outage in outages if outage.nodes not in spared)
    recent = [episode for episode in episodes if episode.start <= now < episode.end + DAY]
    recent.sort(key=lambda episode: episode.end)
    return {index: episode for episode in recent for index in episode.nodes}


def _routine(cluster: Cluster, node_set: NodeSet, now: int, gang: int) -> tuple[Condition, int]:
    """What a gang of nodes that take jobs together is doing, and since when."""
    supply = node_set.supply
    # The golden ratio staggers the gangs evenly, so that they never all change at once.
    offset = int(gang * 0.618 * supply.job_seconds)
    since = now - (now + offset) % supply.job_seconds
    draw = cluster.site.chance(cluster.id, node_set.id, gang, since)
    load = _load(since)
    if supply is DYNAMIC:
        if draw > load / 2:
            return conditions.POWERED_DOWN, since
        booted = since + MINUTE
        return (conditions.STARTING, since) if now < booted else (conditions.BUSY, booted)
    if supply is SPOT and draw < _PREEMPTED_SHARE:
        return conditions.PREEMPTED, since
    if draw > load:
        return conditions.IDLE, since
    return conditions.PARTLY_BUSY if supply is ON_DEMAND else conditions.BUSY, since


def _load(now: int) -> float:
    return 0.8 + 0.15 * math.cos(math.tau * (now - _BUSIEST_TIME_OF_DAY) / DAY)


@lru_cache(maxsize=16_384)
def _encoded_time(seconds: int) -> bytes:
    return timestamp(seconds).encode()


@lru_cache(maxsize=16_384)
def _template(cluster: Cluster, node_set: NodeSet, condition: Condition) -> bytes:
    """Nodes in one condition differ in three values, so the rest is encoded once."""
    compute = cluster.site.compute_parent
    group = f"{cluster.id}-{node_set.id}"
    vm = {
        "instance": f"{compute}/instances/{group}-%(index)d",
        "instanceGroupManager": f"{compute}/instanceGroupManagers/{group}",
        "machineType": node_set.machine_type,
        "state": condition.vm_state,
    }
    return encode(
        {
            "name": f"{cluster.name}/nodes/{group}-%(index)d",
            "zone": cluster.site.zone,
            "state": condition.state,
            "stateMessage": condition.message,
            "acceptingJobs": condition.accepts_jobs,
            "runningJobs": condition.runs_jobs,
            "provisioningModel": node_set.supply.provisioning_model,
            "createTime": "%(created)b",
            "updateTime": "%(updated)b",
            "computeEngineDetails": vm if condition.vm_state else None,
            "slurmDetails": {
                "nodeset": node_set.id,
                "partitions": node_set.partitions,
                "states": [*condition.flags, "CLOUD"],
                "reason": condition.reason,
            },
        }
    )
