"""What the server needs from a cloud. Times are whole seconds since the epoch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from fleet.simulator.job_filter import JobFilter
from fleet.simulator.routes import Route
from fleet.simulator.wire import encode


class Listing(Protocol):
    """Encoded resources, taken a page at a time."""

    def __len__(self) -> int: ...

    def __getitem__(self, page: slice, /) -> list[bytes]: ...


class Cloud(Protocol):
    """Both methods raise `ApiError` to refuse a request."""

    def listing(self, route: Route, now: int, job_filter: JobFilter) -> Listing: ...

    def get(self, route: Route, now: int) -> bytes | None: ...


@dataclass(frozen=True)
class LazyListing:
    """Runs of numbered resources, of which only the requested page is ever rendered."""

    runs: list[tuple[range, Callable[[int], bytes]]]

    def __len__(self) -> int:
        return sum(len(numbers) for numbers, _ in self.runs)

    def __getitem__(self, page: slice, /) -> list[bytes]:
        start, stop, _ = page.indices(len(self))
        items: list[bytes] = []
        for numbers, render in self.runs:
            items += map(render, numbers[start:stop])
            start, stop = max(start - len(numbers), 0), max(stop - len(numbers), 0)
        return items


def location_listing(project: str, regions: Iterable[str]) -> list[bytes]:
    return [
        encode({"name": f"projects/{project}/locations/{region}", "locationId": region})
        for region in sorted(set(regions))
    ]
