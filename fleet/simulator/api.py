"""From a request to the body of its answer: paging, and the faults that change what is said."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

import msgspec

from fleet.simulator import errors
from fleet.simulator.cloud import Cloud
from fleet.simulator.faults import FaultKind
from fleet.simulator.job_filter import parse_job_filter
from fleet.simulator.routes import Route, find_route
from fleet.simulator.wire import Json

_TOKEN_PREFIX = "offset-"


@dataclass(frozen=True)
class Api:
    cloud: Cloud
    max_page_size: int

    def answer(self, target: str, now: int, fault: FaultKind | None) -> bytes:
        path, _, query = target.partition("?")
        route = find_route(unquote(path))
        if route is None:
            raise errors.ApiError(404, "NOT_FOUND", f"The requested URL {path} was not found.")
        _refuse(route, fault)
        if not route.item:
            return self._page(route, dict(parse_qsl(query)), now, fault)
        if body := self.cloud.get(route, now):
            return body
        raise errors.not_found(route)

    def _page(
        self, route: Route, query: dict[str, str], now: int, fault: FaultKind | None
    ) -> bytes:
        size = _whole_number("pageSize", query.get("pageSize", "0")) or self.max_page_size
        start = _whole_number("pageToken", query.get("pageToken", "0").removeprefix(_TOKEN_PREFIX))
        stop = start + min(size, self.max_page_size)
        if fault == "empty_page" and "pageToken" not in query:
            return msgspec.json.encode({"nextPageToken": f"{_TOKEN_PREFIX}0"})

        job_filter = parse_job_filter(
            query.get("filter", "") if route.collection == "customJobs" else ""
        )
        listing = self.cloud.listing(route, now, job_filter)
        items = listing[start:stop]
        page: Json = {}
        if fault == "unreachable":
            items = items[: len(items) // 2]
            page["unreachable"] = [route.resource]
        if items:
            page[route.collection] = msgspec.Raw(b"[%b]" % b",".join(items))
        if fault == "token_loop":
            page["nextPageToken"] = f"{_TOKEN_PREFIX}{start}"
        elif stop < len(listing):
            page["nextPageToken"] = f"{_TOKEN_PREFIX}{stop}"
        return msgspec.json.encode(page)


def _refuse(route: Route, fault: FaultKind | None) -> None:
    match fault:
        case "unavailable":
            raise errors.unavailable()
        case "quota":
            raise errors.quota_exceeded(route)
        case "service_disabled":
            raise errors.service_disabled(route)
        case "permission_denied":
            raise errors.permission_denied(route)
        case "not_found":
            raise errors.not_found(route)


def _whole_number(parameter: str, text: str) -> int:
    if not text.isdecimal():
        raise errors.invalid_argument(f"Invalid value for {parameter}: {text}")
    return int(text)
