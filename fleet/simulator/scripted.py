"""A cloud that holds exactly what a test puts into it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

import msgspec

from fleet.simulator.cloud import Listing, location_listing
from fleet.simulator.job_filter import JobFilter
from fleet.simulator.routes import Route, find_route
from fleet.simulator.wire import Json


class ScriptedCloud:
    """Every project exists, and a collection that was never put is empty."""

    def __init__(self) -> None:
        self._collections: dict[Route, list[Json]] = {}

    def put(self, host_and_path: str, items: Iterable[Json]) -> None:
        route = find_route(host_and_path)
        if route is None or route.item:
            raise ValueError(f"{host_and_path} is not a collection that the simulator serves")
        # Replaced, not mutated, because the server's threads may be iterating over it.
        self._collections = self._collections | {route: list(items)}

    def listing(self, route: Route, now: int, job_filter: JobFilter) -> Listing:
        items = self._collections.get(route, [])
        match route.collection:
            case "locations" if route not in self._collections:
                return location_listing(route.project, self._regions(route))
            case "customJobs":
                items = [job for job in items if _created(job) >= job_filter(job.get("state", ""))]
            case "modelDevelopmentClusters":
                items = [_without_nodes_and_events(cluster) for cluster in items]
        return [msgspec.json.encode(item) for item in items]

    def get(self, route: Route, now: int) -> bytes | None:
        requested = replace(route, item="")
        for collection, items in self._collections.items():
            # An item put under a project's id also answers to its name, which may use the number.
            if replace(collection, project=route.project) != requested:
                continue
            for item in items:
                name = item.get("name", "")
                has_id = name.rpartition("/")[2] == route.item
                if name == route.resource or (has_id and collection == requested):
                    return msgspec.json.encode(item)
        return None

    def _regions(self, route: Route) -> list[str]:
        return [
            known.location
            for known in self._collections
            if (known.service, known.project) == (route.service, route.project)
        ]


def _created(job: Json) -> float:
    return datetime.fromisoformat(job["createTime"]).timestamp() if "createTime" in job else 0


def _without_nodes_and_events(cluster: Json) -> Json:
    summary = {key: value for key, value in cluster.items() if key != "clusterEvents"}
    if isinstance(status := cluster.get("clusterStatus"), dict):
        summary["clusterStatus"] = {key: status[key] for key in status if key != "nodesStatus"}
    return summary
