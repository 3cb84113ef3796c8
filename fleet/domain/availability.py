"""The figures of a report, from the node-time and the outages that were added up for it."""

from dataclasses import dataclass
from typing import Any

from fleet.domain.status import Cause, Status
from fleet.domain.tally import Tally, ratio
from fleet.domain.time import DAY, HOUR

_NO_OUTAGES: dict[str, int] = dict.fromkeys(Cause, 0)


@dataclass(slots=True)
class AvailabilityRow:
    project: str | None
    cluster: str | None
    nodeset: str | None
    node: str | None

    availability: float | None
    coverage: float | None
    utilisation: float | None
    outages: int
    failures: int
    """The outages that were seen to begin within the window."""
    failures_per_1000_node_days: float | None
    mtbf_hours: float | None
    mttr_hours: float | None

    total_hours: float
    out_hours: float
    planned_hours: float
    idle_reserved_hours: float
    total_gpu_hours: float
    out_gpu_hours: float
    idle_reserved_gpu_hours: float
    downtime_cost: float | None
    idle_reservation_cost: float | None
    unpriced_hours: float
    """Hours that the costs leave out, because their machine type has no price."""

    down_hours: float
    repairing_hours: float
    drained_hours: float
    maintenance_hours: float
    draining_hours: float
    busy_hours: float
    idle_hours: float
    up_hours: float
    starting_hours: float
    off_hours: float
    unknown_hours: float

    down_gpu_hours: float
    repairing_gpu_hours: float
    drained_gpu_hours: float
    maintenance_gpu_hours: float
    draining_gpu_hours: float
    busy_gpu_hours: float
    idle_gpu_hours: float
    up_gpu_hours: float
    starting_gpu_hours: float
    off_gpu_hours: float
    unknown_gpu_hours: float

    preempted_outages: int
    no_capacity_outages: int
    hardware_outages: int
    unresponsive_outages: int
    other_outages: int


class Account:
    """Sums in milliseconds, which are exact, until `row` turns them into hours."""

    def __init__(self) -> None:
        self.time, self.gpu_time = Tally(), Tally()
        self.planned = self.idle_reserved = self.idle_reserved_gpus = self.unpriced = 0.0
        self.costs: tuple[float, float] | None = None
        self.causes = _NO_OUTAGES.copy()
        self.failures = 0

    def add_time(
        self, time: Tally, planned: float, *, gpus: float, reserved: bool, price: float | None
    ) -> None:
        self.time.accrue(time.amounts, watched=1, blind=0)
        self.gpu_time.accrue(time.amounts, watched=gpus, blind=0)
        self.planned += planned
        idle = time[Status.IDLE] if reserved else 0
        self.idle_reserved += idle
        self.idle_reserved_gpus += idle * gpus
        lost = time.out - planned
        if price is None:
            self.unpriced += lost + idle
        else:
            downtime, idleness = self.costs or (0, 0)
            self.costs = (downtime + price * lost / HOUR, idleness + price * idle / HOUR)

    def add_outages(self, cause: str, outages: int, failures: int) -> None:
        self.causes[cause] += outages
        self.failures += failures

    def row(self, *names: str | None) -> AvailabilityRow:
        """`names` are the project, cluster, node set and node, as far as the row is that narrow."""
        time, gpu_time, outages = self.time, self.gpu_time, sum(self.causes.values())
        working, out, total = time.working, time.out, time.total
        figures = (
            ratio(working, working + out - self.planned),
            ratio(total - time[Status.UNKNOWN], total),
            time.utilisation,
            outages,
            self.failures,
            ratio(1000 * self.failures, (working + out) / DAY),
            ratio(working / HOUR, self.failures),
            ratio(out / HOUR, outages) if out else None,
        )
        sums = (total, out, self.planned, self.idle_reserved)
        gpu_sums = (gpu_time.total, gpu_time.out, self.idle_reserved_gpus)
        by_status = (self.unpriced, *time.amounts, *gpu_time.amounts)
        values: list[Any] = [
            *(*names, None, None, None, None)[:4],
            *figures,
            *[ms / HOUR for ms in sums + gpu_sums],
            *(self.costs or (None, None)),
            *[ms / HOUR for ms in by_status],
            *self.causes.values(),
        ]
        return AvailabilityRow(*values)
