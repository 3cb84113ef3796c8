from datetime import datetime

from msgspec import Struct

from fleet.domain.operations import OperationState


class LustreFacts(Struct, frozen=True):
    name: str
    state: str = ""
    state_reason: str = ""
    description: str = ""
    filesystem: str = ""
    address: str = ""
    network: str = ""
    capacity_gib: int = 0
    throughput_per_tib: int = 0
    labels: dict[str, str] = {}
    created_at: datetime | None = None
    maintenance_start: datetime | None = None
    maintenance_end: datetime | None = None


class ExportFacts(Struct, frozen=True):
    name: str
    lustre: str
    state: OperationState
    started_at: datetime
    ended_at: datetime | None = None
    path: str = ""
    bucket: str = ""
    destination: str = ""
    bytes_copied: int = 0
    objects_copied: int = 0
    objects_skipped: int = 0
    objects_failed: int = 0
    error: str = ""
