"""Everyday faults, at the rates of the InfiniteHBD trace of 400 GPU servers."""

import math
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from fleet.simulator.model.clock import DAY, HOUR, MINUTE
from fleet.simulator.model.conditions import EVERYDAY_FAULTS, Condition

_FAULTS_PER_NODE_DAY = 4.2 / 1000
_RELAPSE_SHARE = 0.22
_MEDIAN_REPAIR = 20 * HOUR
_REPAIR_SIGMA = 2.14  # Puts the 90th percentile at 311 hours.
_HORIZON_DAYS = 21  # A fault and its relapses are cut off here, which bounds the look back.


class Episode(NamedTuple):
    """A time during which some nodes are taken off their routine."""

    nodes: range
    start: int
    end: int
    condition: Condition


def recent_outages(seed: int, size: int, now: int) -> Iterator[Episode]:
    today = now // DAY
    for day in range(today - _HORIZON_DAYS, today + 1):
        yield from _outages_from(day, seed, size)


@lru_cache(maxsize=4096)
def _outages_from(day: int, seed: int, size: int) -> list[Episode]:
    random = Random(f"{seed}/{day}")
    first_faults = size * _FAULTS_PER_NODE_DAY * (1 - _RELAPSE_SHARE)
    horizon = (day + _HORIZON_DAYS) * DAY
    outages = []
    for _ in range(int(first_faults + random.random())):
        node, fault = random.randrange(size), random.choice(EVERYDAY_FAULTS)
        start = day * DAY + random.randrange(DAY)
        while start < horizon:
            repair = random.lognormvariate(math.log(_MEDIAN_REPAIR), _REPAIR_SIGMA)
            end = min(start + MINUTE + int(repair), horizon)
            outages.append(Episode(range(node, node + 1), start, end, fault))
            if random.random() >= _RELAPSE_SHARE:
                break
            start = end + random.randrange(HOUR, DAY)
    return outages
