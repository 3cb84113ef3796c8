"""Where a resource lives, and the source of its chance."""

import uuid
from dataclasses import dataclass
from hashlib import blake2b

from fleet.simulator.wire import Json


@dataclass(frozen=True)
class Site:
    project: str
    project_number: int
    zone: str
    seed: int

    @property
    def region(self) -> str:
        return self.zone.rpartition("-")[0]

    @property
    def parent(self) -> str:
        return f"projects/{self.project}/locations/{self.region}"

    @property
    def vertex_parent(self) -> str:
        return f"projects/{self.project_number}/locations/{self.region}"

    @property
    def compute_parent(self) -> str:
        return f"projects/{self.project}/zones/{self.zone}"

    @property
    def network(self) -> Json:
        return {
            "network": f"projects/{self.project}/global/networks/gpu",
            "subnetwork": f"projects/{self.project}/regions/{self.region}/subnetworks/gpu",
        }

    def number(self, *keys: object) -> int:
        """63 bits that depend on the keys alone, not on what was asked for before."""
        text = repr((self.seed, self.project_number, keys))
        return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1

    def chance(self, *keys: object) -> float:
        return self.number(*keys) / 2**63

    def uid(self, *keys: object) -> str:
        return str(uuid.UUID(int=self.number(*keys) << 65 | self.number(keys), version=4))
