"""The one status that each node gets, and the likely cause when it is out."""

import re
from enum import StrEnum
from functools import lru_cache


class Status(StrEnum):
    """Worst first. Stored counts are lists in this order, so a new status goes last."""

    DOWN = "down"
    REPAIRING = "repairing"
    DRAINED = "drained"
    MAINTENANCE = "maintenance"
    DRAINING = "draining"
    BUSY = "busy"
    IDLE = "idle"
    UP = "up"
    STARTING = "starting"
    OFF = "off"
    UNKNOWN = "unknown"


STATUSES = tuple(Status)
POSITION: dict[str, int] = {status: position for position, status in enumerate(STATUSES)}
OUT = (Status.DOWN, Status.REPAIRING, Status.DRAINED)
WORKING = (Status.DRAINING, Status.BUSY, Status.IDLE, Status.UP)

TRAINING_STATUS = {
    "ERROR": Status.DOWN,
    "UPDATING": Status.MAINTENANCE,
    "PREPARING": Status.STARTING,
    "RUNNING": Status.UP,
}

_JOB_FLAGS = {"ALLOCATED", "MIXED", "COMPLETING"}
_POWER_FLAGS = {"POWERING_UP", "POWERING_DOWN", "POWERED_DOWN"}
_OFF_STATES = {"UNPROVISIONED", "SUSPENDING", "SUSPENDED", "DELETING"}


@lru_cache(maxsize=1024)
def slurm_flags(states: tuple[str, ...]) -> frozenset[str]:
    """How Google spells flags is undocumented, and sinfo joins them with "+"."""
    return frozenset(flag.strip().upper() for state in states for flag in state.split("+"))


@lru_cache(maxsize=1024)
def node_status(
    state: str, flags: frozenset[str], *, running_jobs: bool, accepting_jobs: bool
) -> Status:
    """The status of a Cluster Director node, from its lifecycle state and `slurm_flags`."""
    has_jobs = running_jobs or bool(flags & _JOB_FLAGS)
    drain = bool(flags & {"DRAIN", "FAIL"})
    if state == "FAILED":
        return Status.DOWN
    if state == "REPAIRING":
        return Status.REPAIRING
    if flags & {"MAINTENANCE", "REBOOT_ISSUED"} and not has_jobs:
        return Status.MAINTENANCE
    if flags & {"DOWN", "INVALID_REG"} or ("NOT_RESPONDING" in flags and not flags & _POWER_FLAGS):
        return Status.DOWN
    if drain and has_jobs:
        return Status.DRAINING
    if drain and not flags & {"POWER_DOWN", "POWERING_DOWN"}:
        return Status.DRAINED
    if state == "CREATING" or "POWERING_UP" in flags:
        return Status.STARTING
    if state in _OFF_STATES or flags & {"POWERED_DOWN", "POWERING_DOWN", "FUTURE"} or drain:
        return Status.OFF
    if state != "ACTIVE":
        return Status.UNKNOWN
    if has_jobs:
        return Status.BUSY
    return Status.IDLE if accepting_jobs or "IDLE" in flags else Status.UP


class Cause(StrEnum):
    PREEMPTED = "preempted"
    NO_CAPACITY = "no_capacity"
    HARDWARE = "hardware"
    UNRESPONSIVE = "unresponsive"
    OTHER = "other"


_CAUSE_PATTERNS = {
    Cause.PREEMPTED: r"preempt",
    Cause.NO_CAPACITY: (
        r"pool.exhausted|stockout|waiting for reservation|(insufficient|no|out of).capacity"
        r"|quota.*exceeded|not have enough resources"
    ),
    Cause.HARDWARE: (
        r"\b(xid|gpu|ecc|dbe|nic|dimm|pcie?|disk|fan|psu|hbm|rdma|dcgm)(?![a-z-])|nvlink|nvswitch"
        r"|nvme|infiniband|hardware|host.?error|thermal|temperature|repair failed"
    ),
    Cause.UNRESPONSIVE: r"not.responding|unresponsive|unreachable|time.?out|timed out|heartbeat",
}


@lru_cache(maxsize=1024)
def likely_cause(reason: str) -> Cause:
    matches = (
        cause
        for cause, pattern in _CAUSE_PATTERNS.items()
        if re.search(pattern, reason, re.IGNORECASE)
    )
    return next(matches, Cause.OTHER)
