"""A Cluster Director cluster: its configuration and its operations over time."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache

from fleet.simulator.model.clock import MINUTE
from fleet.simulator.model.node_sets import DYNAMIC, RESERVED, SPOT, NodeSet
from fleet.simulator.model.operations import Operation
from fleet.simulator.model.secret import script
from fleet.simulator.model.site import Site
from fleet.simulator.wire import Json, encode, int64, packed, timestamp

_ROLLOUT_PERIOD = 20 * MINUTE
_ROLLOUTS_KEPT = 50


@dataclass(frozen=True, eq=False)
class Cluster:
    site: Site
    id: str
    description: str
    created: int
    node_sets: tuple[NodeSet, ...]
    history: tuple[Operation, ...] = ()
    rollout: Operation | None = None  # Repeats for ever, after everything in `history`.
    lustre: str | None = None
    adrift: range = range(0)  # The times at which it is reconciling without an operation.

    @property
    def name(self) -> str:
        return f"{self.site.parent}/clusters/{self.id}"

    def exists(self, now: int) -> bool:
        deleted = any(each.verb == "delete" and each.end <= now for each in self.history)
        return self.created <= now and not deleted

    def encode(self, now: int) -> bytes:
        reconciling = now in self.adrift or any(now < each.end for each in self._started(now))
        return _encode_cluster(self, self._configured(now), reconciling)

    def operations(self, now: int) -> list[bytes]:
        return [_encode_operation(self, each, min(now, each.end)) for each in self._started(now)]

    def _started(self, now: int) -> list[Operation]:
        started = [each for each in self.history if each.start <= now]
        if self.rollout:
            starts = range(self.rollout.start, now + 1, _ROLLOUT_PERIOD)[-_ROLLOUTS_KEPT:]
            started += [replace(self.rollout, start=start) for start in starts]
        return started

    def _configured(self, now: int) -> int:
        updates = [each for each in self._started(now) if each.verb == "update"]
        return max((each.start for each in updates if not each.failure), default=self.created)


@lru_cache(maxsize=4096)
def _encode_cluster(cluster: Cluster, configured: int, reconciling: bool) -> bytes:
    return encode(_configuration(cluster, configured) | {"reconciling": reconciling})


@lru_cache(maxsize=4096)
def _encode_operation(cluster: Cluster, operation: Operation, now: int) -> bytes:
    operation_id = (
        f"operation-{operation.start}000-{cluster.site.number(f'{cluster.id}/{operation.start}'):x}"
    )
    body: Json = {
        "name": f"{cluster.site.parent}/operations/{operation_id}",
        "metadata": operation.metadata(cluster.name, now),
    }
    if now < operation.end:
        return encode(body)
    if failure := operation.failure:
        body["error"] = {"code": failure.code, "message": failure.message}
    elif operation.verb == "delete":
        body["response"] = packed("protobuf.Empty", {})
    else:
        configuration = _configuration(cluster, operation.start)
        body["response"] = packed("cloud.hypercomputecluster.v1beta.Cluster", configuration)
    return encode(body | {"done": True})


def _configuration(cluster: Cluster, configured: int) -> Json:
    """Each update ships a release, which changes one label and the startup scripts."""
    site, node_sets = cluster.site, cluster.node_sets
    release = time.strftime("r%m%d-%H%M", time.gmtime(configured))
    storage = _storage(cluster)
    mounts = [{"id": name, "localMount": f"/{name}"} for name in storage]
    partitions = dict.fromkeys(name for each in node_sets for name in each.partitions)
    slurm = {
        "defaultPartition": next(iter(partitions)),
        "partitions": [
            {"id": name, "nodeSetIds": [each.id for each in node_sets if name in each.partitions]}
            for name in partitions
        ],
        "nodeSets": [
            _node_set(each, configured, release) | {"storageConfigs": mounts} for each in node_sets
        ],
        "loginNodes": {
            "count": "1",
            "machineType": "n2-standard-16",
            "zone": site.zone,
            "enableOsLogin": True,
            "instances": [{"instance": f"{site.compute_parent}/instances/{cluster.id}-login-001"}],
            "startupScript": script("install-login-tools"),
            "storageConfigs": mounts,
        },
        "prologBashScripts": [script("dcgmi diag -r 1")],
        "epilogBashScripts": [script("clean-local-ssd")],
    }
    return {
        "name": cluster.name,
        "uid": site.uid(cluster.id),
        "description": cluster.description,
        "labels": {"team": site.project.rpartition("-")[2], "env": "prod", "release": release},
        "createTime": timestamp(cluster.created),
        "updateTime": timestamp(configured),
        "networkResources": {
            "gpu": {"config": {"existingNetwork": site.network}, "network": site.network}
        },
        "storageResources": storage,
        "computeResources": {each.id: {"config": _compute(site, each)} for each in node_sets},
        "orchestrator": {"slurm": slurm},
    }


def _node_set(node_set: NodeSet, configured: int, release: str) -> Json:
    count = "maxDynamicNodeCount" if node_set.supply is DYNAMIC else "staticNodeCount"
    return {
        "id": node_set.id,
        "computeId": node_set.id,
        count: int64(node_set.size_at(configured)),
        "computeInstance": {
            "bootDisk": {"sizeGb": "200", "type": "hyperdisk-balanced"},
            "startupScript": script(f"install-gpu-stack {release}"),
        },
    }


def _compute(site: Site, node_set: NodeSet) -> Json:
    machines = {"machineType": node_set.machine_type, "zone": site.zone}
    if node_set.supply is RESERVED:
        reservation = f"{site.compute_parent}/reservations/{node_set.id}"
        return {"newReservedInstances": {"reservation": reservation}}
    if node_set.supply is SPOT:
        return {"newSpotInstances": machines | {"terminationAction": "STOP"}}
    if node_set.supply is DYNAMIC:
        return {"newFlexStartInstances": machines | {"maxDuration": "604800s"}}
    return {"newOnDemandInstances": machines}


def _storage(cluster: Cluster) -> Json:
    site = cluster.site
    home = {"filestore": f"projects/{site.project}/locations/{site.zone}/instances/home"}
    bucket = {"bucket": f"{site.project}-data"}
    storage = {
        "home": {"config": {"existingFilestore": home}, "filestore": home},
        "data": {"config": {"existingBucket": bucket}, "bucket": bucket},
    }
    if cluster.lustre:
        lustre = {"lustre": cluster.lustre}
        storage["scratch"] = {"config": {"existingLustre": lustre}, "lustre": lustre}
    return storage
