from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

ENDED_STATES = ("succeeded", "failed", "cancelled", "expired", "partially_succeeded")
DELETED = "deleted"
"""The state of a job that was deleted before it was seen to end."""
UNKNOWN = "unknown"
"""The state of a job that was open when Fleet stopped watching its region."""
JOB_STATES = (
    "queued",
    "pending",
    "running",
    "cancelling",
    "paused",
    "updating",
    *ENDED_STATES,
    DELETED,
    UNKNOWN,
)


@dataclass(frozen=True, slots=True)
class WorkerPool:
    machine_type: str
    replicas: int
    gpus: float


class Mount(Struct, frozen=True):
    ip: str
    filesystem: str
    mount_path: str

    @property
    def address(self) -> str:
        return lustre_address(self.ip, self.filesystem)


def lustre_address(ip: str, filesystem: str) -> str:
    """What a job's mount and an instance have in common, in Lustre's own notation."""
    return f"{ip.strip().partition('@')[0]}@tcp:/{filesystem.strip().strip('/')}"


class JobFacts(Struct, frozen=True):
    name: str
    display_name: str
    state: str
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    timeout_seconds: float
    restarts: str
    network: str
    error: str
    pools: tuple[WorkerPool, ...]
    mounts: tuple[Mount, ...]
