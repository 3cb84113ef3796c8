"""A Vertex AI training cluster and its operations."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec

from fleet.simulator.model.clock import HOUR, MINUTE
from fleet.simulator.model.lustre import Schedule
from fleet.simulator.model.node_pools import LOGIN, Event, NodePool
from fleet.simulator.model.secret import script
from fleet.simulator.model.site import Site
from fleet.simulator.wire import Json, encode, packed, timestamp

_EVENTS_KEPT = 100
_NODE_SECONDS_PER_EVENT = 200 * HOUR
# Type, detail and time out, repeated by weight: one in fifty is a real fault.
_EVERYDAY_EVENTS = (
    *[("VM_PROLOG_ERROR", "prolog exited with status 1, job requeued", 0)] * 20,
    *[("VM_EPILOG_ERROR", "epilog timed out after 300 s", 0)] * 15,
    *[("VM_SCAN_ERROR", "health scan did not finish, will retry", 0)] * 10,
    *[("VM_REBOOT", "rebooting to apply a driver update", 15 * MINUTE)] * 4,
    ("VM_CONTINUOUS_GPU_ERROR", "XID 48: double-bit ECC error on GPU 1", 20 * HOUR),
)


class Change(NamedTuple):
    verb: str
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class TrainingCluster:
    site: Site
    id: str
    created: int
    pools: tuple[NodePool, ...]
    schedule: Schedule
    exported_lustres: tuple[str, ...] = ()
    uses_slurm: bool = True
    incidents: tuple[Event, ...] = ()
    updates: tuple[Change, ...] = ()
    failed_at: int | None = None

    @property
    def name(self) -> str:
        return f"{self.site.vertex_parent}/modelDevelopmentClusters/{self.id}"

    def encode_summary(self, now: int) -> bytes:
        return msgspec.json.encode(self._configuration | {"clusterStatus": self._status(now)})

    def encode(self, now: int) -> bytes:
        events = self._events(now)
        nodes = [n for p in self.pools for n in p.statuses(self.site, self.created, events, now)]
        body = self._configuration | {"clusterStatus": self._status(now)}
        if nodes:
            body["clusterStatus"]["nodesStatus"] = nodes
        if events:
            body["clusterEvents"] = [event.json() for event in events[-_EVENTS_KEPT:]]
        return msgspec.json.encode(body)

    def operations(self, now: int) -> list[bytes]:
        changes = (Change("Create", self.created, self.created + 25 * MINUTE), *self.updates)
        return [self._operation(change, now) for change in changes if change.start <= now]

    def _status(self, now: int) -> Json:
        if self.failed_at and now >= self.failed_at:
            message = "The reservation of a node pool has expired."
            return {"state": "ERROR", "detail": message, "error": {"code": 9, "message": message}}
        updating = any(update.start <= now < update.end for update in self.updates)
        return {"state": "UPDATING" if updating else "RUNNING"}

    def _events(self, now: int) -> list[Event]:
        events = [event for event in self.incidents if event.node in self.nodes]
        if self.nodes:
            period = _NODE_SECONDS_PER_EVENT // len(self.nodes)
            slots = range(self.created, now + 1, period)[-_EVENTS_KEPT - 1 :]
            events += [_everyday_event(self, slot, period) for slot in slots]
        return sorted(event for event in events if event.time <= now)

    @cached_property
    def nodes(self) -> list[str]:
        return [node for pool in self.pools for node in pool.nodes]

    def _operation(self, change: Change, now: int) -> bytes:
        done = now >= change.end
        now = min(now, change.end)
        ready = len(self.nodes) * (now - change.start) // (change.end - change.start)
        metadata = {
            "genericMetadata": {
                "createTime": timestamp(change.start),
                "updateTime": timestamp(now),
            },
            "progressMessage": f"{change.verb} Model Development Cluster: "
            f"{ready} of {len(self.nodes)} nodes ready",
        }
        kind = "ModelDevelopmentCluster"
        return encode(
            {
                "name": f"{self.site.vertex_parent}/operations/{self.site.number(self.id, change)}",
                "metadata": _vertex(f"{change.verb}{kind}OperationMetadata", metadata),
                "done": done,
                "response": done and _vertex(kind, {"name": self.name}),
            }
        )

    @cached_property
    def _configuration(self) -> Json:
        """Never changes, so each field is encoded once."""
        site = self.site
        configuration = {
            "name": self.name,
            "displayName": self.id,
            "labels": {"team": site.project.rpartition("-")[2]},
            "createTime": timestamp(self.created),
            "startTime": timestamp(self.created),
            "updateTime": timestamp(self.created),
            "network": site.network,
            "nodePools": [pool.spec(site) for pool in self.pools],
            "lustreExportConfig": self.schedule.config() | {"lustres": self.exported_lustres},
            "runtimeSpec": {"serviceAccount": f"trainer@{site.project}.iam.gserviceaccount.com"},
        } | (self._slurm() if self.uses_slurm else self._kubernetes())
        return msgspec.json.decode(encode(configuration), type=dict[str, msgspec.Raw])

    def _slurm(self) -> Json:
        site = self.site
        compute = [pool.id for pool in self.pools if pool.id != LOGIN]
        spec = {
            "loginNodePoolId": LOGIN,
            "homeDirectoryStorage": f"projects/{site.project}/locations/{site.zone}/instances/home",
            "defaultPartitionId": len(compute) > 1 and "batch",
            "partitions": [
                {
                    "id": "interactive",
                    "nodePoolIds": compute[-1:],
                    "config": {"MaxTime": "4:00:00"},
                },
                {"id": "batch", "nodePoolIds": compute},
            ],
            "config": {"PreemptMode": "REQUEUE"},
            "prologBashScripts": [script("dcgmi diag -r 1")],
        }
        return {"orchestratorSpec": {"slurmSpec": spec}}

    def _kubernetes(self) -> Json:
        services = [{"name": f"{self.name}/trainingServices/{name}"} for name in ("sft", "rl")]
        return {
            "orchestratorSpec": {"kubernetesSpec": {}},
            "runtime": {"trainingServices": services},
        }


def unrelated_operation(site: Site, at: int) -> bytes:
    """Vertex lists the operations of all its resources together."""
    times = {"createTime": timestamp(at), "updateTime": timestamp(at)}
    return encode(
        {
            "name": f"{site.vertex_parent}/operations/{site.number(at)}",
            "metadata": _vertex("DeleteOperationMetadata", {"genericMetadata": times}),
            "done": True,
            "response": packed("protobuf.Empty", {}),
        }
    )


def _vertex(type_name: str, fields: Json) -> Json:
    return packed(f"cloud.aiplatform.v1beta1.{type_name}", fields)


@lru_cache(maxsize=4096)
def _everyday_event(cluster: TrainingCluster, slot: int, period: int) -> Event:
    site, nodes = cluster.site, cluster.nodes
    at = slot + site.number(cluster.id, slot, "time") % period
    node = nodes[site.number(cluster.id, slot, "node") % len(nodes)]
    return Event(at, node, *_EVERYDAY_EVENTS[site.number(cluster.id, slot) % len(_EVERYDAY_EVENTS)])
