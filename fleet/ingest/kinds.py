"""Each kind of feed: the method that it calls, and the function that records the answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fleet.domain.feeds import Api, FeedKind
from fleet.gcp.client import Client
from fleet.gcp.director import clusters as director_clusters
from fleet.gcp.director import nodes as director_nodes
from fleet.gcp.director import operations as director_operations
from fleet.gcp.lustre import exports, instances
from fleet.gcp.methods import Method, locations_method
from fleet.gcp.vertex import clusters as training_clusters
from fleet.gcp.vertex import jobs as custom_jobs
from fleet.gcp.vertex import operations as training_operations
from fleet.ingest import clusters, jobs, lustre
from fleet.ingest.discovery import record_locations
from fleet.ingest.operations import record_operations
from fleet.ingest.poll import Outcome, Poll
from fleet.store.models import Feed


@dataclass(frozen=True)
class Kind:
    method: Method[Any, Any]
    record: Callable[[Poll, Any], Outcome]
    fetch_incrementally: Callable[[Client, Feed], Any] | None = None

    def fetch(self, client: Client, feed: Feed) -> Any:
        if self.fetch_incrementally:
            return self.fetch_incrementally(client, feed)
        return self.method.read(client.pages(self.method, feed.parent), feed.parent)


KINDS = {
    FeedKind.DIRECTOR_LOCATIONS: Kind(locations_method(Api.DIRECTOR), record_locations),
    FeedKind.DIRECTOR_CLUSTERS: Kind(director_clusters.LIST, clusters.record_director_clusters),
    FeedKind.DIRECTOR_NODES: Kind(director_nodes.LIST, clusters.record_director_nodes),
    FeedKind.DIRECTOR_OPERATIONS: Kind(director_operations.LIST, record_operations),
    FeedKind.VERTEX_LOCATIONS: Kind(locations_method(Api.VERTEX), record_locations),
    FeedKind.TRAINING_CLUSTERS: Kind(training_clusters.LIST, clusters.record_training_clusters),
    FeedKind.TRAINING_NODES: Kind(training_clusters.GET, clusters.record_training_cluster),
    FeedKind.TRAINING_OPERATIONS: Kind(training_operations.LIST, record_operations),
    FeedKind.JOBS: Kind(custom_jobs.LIST, jobs.record_jobs, jobs.fetch_jobs),
    FeedKind.LUSTRE_INSTANCES: Kind(instances.LIST, lustre.record_instances),
    FeedKind.LUSTRE_OPERATIONS: Kind(exports.LIST, lustre.record_exports),
}
