"""The node pools of a training cluster, and the events that befall their nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from fleet.simulator.model.secret import script
from fleet.simulator.model.site import Site
from fleet.simulator.wire import Json, int64, timestamp

LOGIN = "login"
HOSTS_PER_SUBBLOCK = 8
_HOSTS_PER_BLOCK = 32
_ACCELERATORS = {
    "a3-highgpu-8g": ("NVIDIA_H100_80GB", 8),
    "a3-megagpu-8g": ("NVIDIA_H100_MEGA_80GB", 8),
    "a4-highgpu-8g": ("NVIDIA_B200", 8),
    "g2-standard-24": ("NVIDIA_L4", 2),
}


class Event(NamedTuple):
    time: int
    node: str
    type: str
    detail: str
    out_seconds: int = 0

    @property
    def end(self) -> int:
        return self.time + self.out_seconds

    def json(self) -> Json:
        return {
            "eventTime": timestamp(self.time),
            "eventType": self.type,
            "eventMessage": f"Node {self.node}: {self.detail}",
        }


@dataclass(frozen=True, eq=False)
class NodePool:
    id: str
    vm_prefix: str
    machine_type: str
    size: int
    provisioning_model: str = "RESERVATION"
    lustres: tuple[str, ...] = ()

    @property
    def nodes(self) -> list[str]:
        return [f"{self.vm_prefix}-{index}" for index in range(self.size)]

    def spec(self, site: Site) -> Json:
        accelerator, count = _ACCELERATORS.get(self.machine_type, (None, 0))
        reserved = self.provisioning_model == "RESERVATION"
        reservation = {
            "reservationAffinityType": "SPECIFIC_RESERVATION",
            "key": "compute.googleapis.com/reservation-name",
            "values": [f"{site.compute_parent}/reservations/{self.id}"],
        }
        return {
            "id": self.id,
            "zone": site.zone,
            "provisioningModel": self.provisioning_model,
            "lustres": self.lustres,
            "startupScript": script("install-gpu-stack"),
            "bootDisk": {"bootDiskType": "hyperdisk-balanced", "bootDiskSizeGb": 200},
            "scalingSpec": {
                "minNodeCount": int64(self.size),
                "maxNodeCount": int64(self.size * (2 if self.provisioning_model == "SPOT" else 1)),
            },
            "machineSpec": {
                "machineType": self.machine_type,
                "acceleratorType": accelerator,
                "acceleratorCount": count,
                "reservationAffinity": reserved and reservation,
            },
        }

    def statuses(self, site: Site, created: int, events: Sequence[Event], now: int) -> list[Json]:
        """`events` are those up to `now`, oldest first."""
        latest = {event.node: event for event in events if event.out_seconds}
        replaced = {
            event.node: event.end
            for event in events
            if event.type == "VM_REPORT_AND_REPLACEMENT" and event.end <= now
        }
        return [
            _machine(site, self, index, replaced.get(node, created))
            | _state(latest.get(node), created, now)
            for index, node in enumerate(self.nodes)
        ]


@lru_cache(maxsize=1024)
def _machine(site: Site, pool: NodePool, index: int, created: int) -> Json:
    name = f"{pool.vm_prefix}-{index}"
    host = {
        "clusterName": f"{site.zone}-cluster-1",
        "blockId": f"{site.number(pool.vm_prefix, 'block', index // _HOSTS_PER_BLOCK):016x}",
        "subblockId": f"{site.number(pool.vm_prefix, index // HOSTS_PER_SUBBLOCK):016x}",
        "hostId": f"{site.number(name, 'host', created):016x}",
    }
    return {
        "instanceName": name,
        "instanceId": str(site.number(name, created)),
        "nodePoolId": pool.id,
        "nodePoolType": "NODE_POOL_TYPE_LOGIN" if pool.id == LOGIN else "NODE_POOL_TYPE_COMPUTE",
        "createTime": timestamp(created),
    } | ({} if pool.id == LOGIN else {"physicalHost": host})


def _state(event: Event | None, created: int, now: int) -> Json:
    if event is None or event.end <= now:
        return {
            "nodeState": "RUNNING",
            "lastUpdateTime": timestamp(event.end if event else created),
        }
    state = "UPDATING" if event.type == "VM_REBOOT" else "ERROR"
    return {"nodeState": state, "detail": event.detail, "lastUpdateTime": timestamp(event.time)}
