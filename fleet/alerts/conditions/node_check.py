"""A condition on nodes can also say when it held in the past, which is a rule's preview."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from operator import itemgetter
from typing import Any, TypeVar

from fleet.alerts.conditions.subjects import Subject
from fleet.alerts.situation import Finding, Situation
from fleet.store.models import Rule

A = TypeVar("A")
B = TypeVar("B")

Truths = Iterable[tuple[float, bool]]
"""In order of time, in milliseconds: whether a condition holds from then on."""


class NodeCheck(ABC):
    @abstractmethod
    def __call__(self, rule: Rule, situation: Situation) -> Iterator[Finding]: ...

    @abstractmethod
    def history(
        self, rule: Rule, situation: Situation, since: int
    ) -> Iterator[tuple[Subject, Truths]]: ...


def at_least(needed: int, periods: Iterable[tuple[str, float, float]]) -> Truths:
    """Whether enough different nodes count. Each period is a node, a start and an end."""
    changes: defaultdict[float, list[tuple[str, int]]] = defaultdict(list)
    for node, start, end in periods:
        if start < end:
            changes[start].append((node, 1))
            changes[end].append((node, -1))
    counting: Counter[str] = Counter()
    for time in sorted(changes):
        for node, change in changes[time]:
            counting[node] += change
            if not counting[node]:
                del counting[node]
        yield time, len(counting) >= needed


def in_step(
    first: Iterable[tuple[float, A]], second: Iterable[tuple[float, B]]
) -> Iterator[tuple[float, A | None, B | None]]:
    """The latest value of each of two timelines, whenever either changes."""
    latest: list[Any] = [None, None]
    for time, side, value in merge(
        ((time, 0, value) for time, value in first),
        ((time, 1, value) for time, value in second),
        key=itemgetter(0),
    ):
        latest[side] = value
        yield time, latest[0], latest[1]
