"""What a Cluster Director node can report about itself."""

from typing import NamedTuple


class Condition(NamedTuple):
    flags: tuple[str, ...]
    reason: str = ""
    state: str = "ACTIVE"
    vm_state: str | None = "RUNNING"  # None when the node has no VM
    message: str = ""

    @property
    def runs_jobs(self) -> bool:
        return self.state == "ACTIVE" and self.flags[0] in ("ALLOCATED", "MIXED")

    @property
    def accepts_jobs(self) -> bool:
        return self.flags in (("IDLE",), ("MIXED",), ("IDLE", "POWERED_DOWN"))


def drained(reason: str) -> Condition:
    return Condition(("IDLE", "DRAIN"), reason)


def draining(reason: str) -> Condition:
    return Condition(("ALLOCATED", "DRAIN"), reason)


IDLE = Condition(("IDLE",))
BUSY = Condition(("ALLOCATED",))
PARTLY_BUSY = Condition(("MIXED",))
POWERED_DOWN = Condition(("IDLE", "POWERED_DOWN"), state="UNPROVISIONED", vm_state=None)
STARTING = Condition(("IDLE", "NOT_RESPONDING", "POWERING_UP"), "", "CREATING", "STAGING")
DELETING = Condition(("IDLE", "POWERING_DOWN"), "", "DELETING", "STOPPING")
MAINTENANCE = Condition(("IDLE", "MAINTENANCE", "RESERVED"))
PREEMPTED = Condition(("DOWN",), "Preempted instance", "SUSPENDED", "TERMINATED")
NO_CAPACITY = Condition(
    ("DOWN", "POWERED_DOWN"), "GCP Error: ZONE_RESOURCE_POOL_EXHAUSTED", "UNPROVISIONED", None
)
NOT_RESPONDING = Condition(("DOWN", "NOT_RESPONDING"), "Not responding")
REPAIRING = Condition(
    ("DOWN", "NOT_RESPONDING"), "Host error", "REPAIRING", "REPAIRING", "The host is being repaired"
)
FAILED = Condition(("DOWN",), "Repair failed", "FAILED", "TERMINATED", "The VM could not restart")
BUSY_WITHOUT_A_VM = Condition(("ALLOCATED",), vm_state="TERMINATED")

EVERYDAY_FAULTS = (
    drained("XID 48: double-bit ECC error on GPU 2"),
    drained("XID 74: NVLink error on GPU 5"),
    drained("NCCL health check failed"),
    drained("Prolog error"),
    NOT_RESPONDING,
    REPAIRING,
    FAILED,
)
