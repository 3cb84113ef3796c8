"""A cloud made of modelled resources: finds the ones that a request asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from fleet.simulator import errors
from fleet.simulator.cloud import Listing, location_listing
from fleet.simulator.job_filter import JobFilter, parse_job_filter
from fleet.simulator.model.clusters import Cluster
from fleet.simulator.model.jobs import Jobs
from fleet.simulator.model.lustre import Lustre
from fleet.simulator.model.nodes import node_listing
from fleet.simulator.model.site import Site
from fleet.simulator.model.training import TrainingCluster, unrelated_operation
from fleet.simulator.routes import Route, Service

# Listed for every project, but always empty, and without training clusters on offer.
SPARE_REGION = "europe-west2"


@dataclass
class Deployment:
    """Everything that one project has in one zone."""

    site: Site
    clusters: list[Cluster] = field(default_factory=list)
    training_clusters: list[TrainingCluster] = field(default_factory=list)
    lustres: list[Lustre] = field(default_factory=list)
    jobs: Jobs | None = None


class Estate:
    def __init__(
        self, deployments: list[Deployment], disabled: Iterable[tuple[str, Service]] = ()
    ) -> None:
        self.projects = list(dict.fromkeys(each.site.project for each in deployments))
        self._deployments = deployments
        self._disabled = set(disabled)

    def listing(self, route: Route, now: int, job_filter: JobFilter) -> Listing:
        found = self._find(route)
        clusters = [cluster for each in found for cluster in each.clusters]
        training = [c for each in found for c in each.training_clusters if c.created <= now]
        lustres = [lustre for each in found for lustre in each.lustres]
        match route.service, route.collection:
            case service, "locations":
                project = (
                    found[0].site.project_number if service is Service.VERTEX else route.project
                )
                regions = [SPARE_REGION, *(each.site.region for each in found)]
                return location_listing(str(project), regions)
            case _, "clusters":
                return [cluster.encode(now) for cluster in clusters if cluster.exists(now)]
            case _, "nodes":
                for cluster in clusters:
                    if cluster.id == route.cluster and cluster.exists(now):
                        return self.nodes(cluster, now)
                raise errors.not_found(route)
            case Service.CLUSTER_DIRECTOR, "operations":
                return [operation for cluster in clusters for operation in cluster.operations(now)]
            case _, "modelDevelopmentClusters":
                return [cluster.encode_summary(now) for cluster in training]
            case Service.VERTEX, "operations":
                others = [unrelated_operation(first.site, first.created) for first in training[:1]]
                return others + [each for cluster in training for each in cluster.operations(now)]
            case _, "instances":
                return [lustre.encode(now) for lustre in lustres]
            case Service.LUSTRE, "operations":
                return [operation for lustre in lustres for operation in lustre.operations(now)]
            case _:
                return next((each.jobs.listing(now, job_filter) for each in found if each.jobs), [])

    def get(self, route: Route, now: int) -> bytes | None:
        found = self._find(route)
        match route.collection:
            case "customJobs":
                return next((each.jobs.get(route.item, now) for each in found if each.jobs), None)
            case "modelDevelopmentClusters":
                training = (c for each in found for c in each.training_clusters if c.created <= now)
                return next((c.encode(now) for c in training if c.id == route.item), None)
            case _:
                items = self.listing(route, now, parse_job_filter(""))[:]
                return next((item for item in items if _id_of(item) == route.item), None)

    def nodes(self, cluster: Cluster, now: int) -> Listing:
        return node_listing(cluster, now)

    def _find(self, route: Route) -> list[Deployment]:
        owned = [
            each
            for each in self._deployments
            if route.project in (each.site.project, str(each.site.project_number))
        ]
        if not owned:
            raise errors.unknown_project(route)
        if (owned[0].site.project, route.service) in self._disabled:
            raise errors.service_disabled(route)
        if route.collection == "modelDevelopmentClusters" and route.location == SPARE_REGION:
            raise errors.not_offered(route)
        if route.service is Service.LUSTRE:
            return [each for each in owned if route.location in ("-", each.site.zone)]
        return [each for each in owned if route.location in ("", each.site.region)]


def _id_of(item: bytes) -> str:
    name: str = msgspec.json.decode(item)["name"]
    return name.rpartition("/")[2]
