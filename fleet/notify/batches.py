"""Ways to split alerts that changed together into requests."""

from collections.abc import Callable, Sequence

import msgspec

from fleet.domain.notices import AlertRow

Batch = tuple[AlertRow, ...]


def all_together(alerts: Sequence[AlertRow]) -> list[Batch]:
    return [tuple(alerts)] if alerts else []


def one_each(alerts: Sequence[AlertRow]) -> list[Batch]:
    return [(alert,) for alert in alerts]


def by_size(
    alerts: Sequence[AlertRow], as_item: Callable[[AlertRow], object], limit: int
) -> list[Batch]:
    """Runs of alerts, in order, whose items fill at most `limit` bytes of a JSON array."""
    batches: list[list[AlertRow]] = []
    room = 0
    for alert in alerts:
        size = len(msgspec.json.encode(as_item(alert))) + len(",")
        if size > room:
            batches.append([])
            room = limit
        batches[-1].append(alert)
        room -= size
    return [tuple(batch) for batch in batches]
