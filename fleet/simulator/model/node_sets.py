"""A node set, and how it is supplied."""

from dataclasses import dataclass
from typing import NamedTuple

from fleet.simulator.model.clock import HOUR, MINUTE
from fleet.simulator.model.outages import Episode


class Supply(NamedTuple):
    provisioning_model: str
    nodes_per_job: int
    job_seconds: int


RESERVED = Supply("RESERVATION_BOUND", nodes_per_job=8, job_seconds=3 * HOUR)
ON_DEMAND = Supply("ON_DEMAND", nodes_per_job=1, job_seconds=3 * MINUTE)
SPOT = Supply("SPOT", nodes_per_job=2, job_seconds=40 * MINUTE)
DYNAMIC = Supply("FLEX_START", nodes_per_job=1, job_seconds=10 * MINUTE)


@dataclass(frozen=True)
class Growth:
    """The last `nodes` of a set were added `at` this time."""

    at: int
    nodes: int


@dataclass(frozen=True, eq=False)
class NodeSet:
    id: str
    machine_type: str
    supply: Supply
    size: int
    partitions: tuple[str, ...]
    episodes: tuple[Episode, ...] = ()
    growth: Growth = Growth(at=0, nodes=0)

    @property
    def first_size(self) -> int:
        return self.size - self.growth.nodes

    def size_at(self, now: int) -> int:
        return self.size if now >= self.growth.at else self.first_size
