from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Self

from fleet.domain.status import OUT, POSITION, STATUSES, WORKING, Status

_out = itemgetter(*(POSITION[status] for status in OUT))
_working = itemgetter(*(POSITION[status] for status in WORKING))


class Tally:
    """An amount per status: nodes, GPUs or node-time. The fleet's ratios are defined here."""

    __slots__ = ("amounts",)

    def __init__(self, amounts: Iterable[float] = (0,) * len(STATUSES)) -> None:
        self.amounts = list(amounts)

    @classmethod
    def combined(cls, tallies: Iterable["Tally"]) -> Self:
        columns = zip(cls().amounts, *(tally.amounts for tally in tallies), strict=True)
        return cls(map(sum, columns))

    def __getitem__(self, status: str) -> float:
        return self.amounts[POSITION[status]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and self.amounts == other.amounts

    def __repr__(self) -> str:
        return f"Tally({ {str(status): amount for status, amount in self.present()} })"

    def add(self, status: str, amount: float) -> None:
        self.amounts[POSITION[status]] += amount

    def accrue(self, counts: Sequence[float], *, watched: float, blind: int) -> None:
        """Add the time that `counts` nodes spent under watch, and as unknown the time unwatched."""
        amounts = self.amounts
        for position, nodes in enumerate(counts):
            if nodes:
                amounts[position] += nodes * watched
        if blind:
            self.add(Status.UNKNOWN, sum(counts) * blind)

    def scaled(self, factor: float) -> "Tally":
        return Tally([amount * factor for amount in self.amounts])

    def by_status(self) -> dict[str, float]:
        return dict(zip(POSITION, self.amounts, strict=True))

    def whole_counts(self) -> dict[str, int]:
        return {status: int(amount) for status, amount in self.by_status().items()}

    def present(self) -> list[tuple[Status, float]]:
        return [pair for pair in zip(STATUSES, self.amounts, strict=True) if pair[1]]

    @property
    def total(self) -> float:
        return sum(self.amounts)

    @property
    def out(self) -> float:
        total: float = sum(_out(self.amounts))
        return total

    @property
    def working(self) -> float:
        total: float = sum(_working(self.amounts))
        return total

    @property
    def resting(self) -> float:
        """Neither working nor out: off, starting or in planned maintenance."""
        return self.total - self.working - self.out - self[Status.UNKNOWN]

    @property
    def utilisation(self) -> float | None:
        used = self[Status.BUSY] + self[Status.DRAINING]
        return ratio(used, used + self[Status.IDLE])


def ratio(part: float, whole: float) -> float | None:
    """With nothing to divide by, a figure is empty rather than 0 or 100%."""
    return part / whole if whole else None
