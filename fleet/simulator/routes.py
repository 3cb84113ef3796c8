"""The paths that the simulator serves, and what each one asks for."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Service(StrEnum):
    CLUSTER_DIRECTOR = "hypercomputecluster"
    VERTEX = "aiplatform"
    LUSTRE = "lustre"

    @property
    def host(self) -> str:
        return f"{self}.googleapis.com"


@dataclass(frozen=True)
class Route:
    """A collection, or one `item` of it."""

    service: Service
    project: str
    collection: str = "locations"
    location: str = ""
    cluster: str = ""
    item: str = ""

    @property
    def resource(self) -> str:
        """The name of the item, or of the parent of the collection."""
        name = f"projects/{self.project}"
        if self.location:
            name += f"/locations/{self.location}"
        if self.cluster:
            name += f"/clusters/{self.cluster}"
        if self.item:
            name += f"/{self.collection}/{self.item}"
        return name

    @property
    def permission(self) -> str:
        return f"{self.service}.{self.collection}.{'get' if self.item else 'list'}"


_LOCATIONS = r"projects/(?P<project>[^/]+)/locations"
_LOCATION = rf"{_LOCATIONS}/(?P<location>[^/]+)"
_ITEM = r"(?:/(?P<item>[^/]+))?"
_CLUSTER_DIRECTOR = r"hypercomputecluster\.googleapis\.com/v1beta"
_VERTEX = r"aiplatform\.googleapis\.com/v1beta1"

_PATTERNS = {
    Service.CLUSTER_DIRECTOR: [
        rf"{_CLUSTER_DIRECTOR}/{_LOCATIONS}",
        rf"{_CLUSTER_DIRECTOR}/{_LOCATION}/(?P<collection>clusters|operations){_ITEM}",
        rf"{_CLUSTER_DIRECTOR}/{_LOCATION}/clusters/(?P<cluster>[^/]+)/(?P<collection>nodes)",
    ],
    Service.VERTEX: [
        rf"{_VERTEX}/{_LOCATIONS}",
        # A regional host serves its own location only.
        rf"(?P<location>[a-z0-9-]+)-{_VERTEX}/{_LOCATIONS}/(?P=location)"
        rf"/(?P<collection>modelDevelopmentClusters|customJobs|operations){_ITEM}",
    ],
    Service.LUSTRE: [
        rf"lustre\.googleapis\.com/v1/{_LOCATION}/(?P<collection>instances|operations){_ITEM}",
    ],
}


def find_route(host_and_path: str) -> Route | None:
    for service, patterns in _PATTERNS.items():
        for pattern in patterns:
            if match := re.fullmatch(pattern, host_and_path.removeprefix("/")):
                return Route(service, **match.groupdict(default=""))
    return None
