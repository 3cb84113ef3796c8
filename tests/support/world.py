from datetime import UTC, datetime, timedelta

from django.utils import timezone

from fleet.actions.sources import SourceInput, watch_project
from fleet.domain.roles import COMMAND_LINE
from fleet.ingest.leases import active_feeds
from fleet.ingest.rounds import poll_in_order
from fleet.simulator import Fault
from fleet.store.models import Feed
from tests.support import google

START = datetime(2026, 3, 2, 12, tzinfo=UTC)
"""A Monday."""


def at(**offset):
    """A time after START, as REST writes it."""
    return google.stamp(START + timedelta(**offset))


class World:
    def __init__(self, cloud, simulator, clock):
        self.cloud, self.simulator, self.clock = cloud, simulator, clock
        self.watch()

    def watch(self, project="p", locations=("us-central1",), **settings):
        watch_project(COMMAND_LINE, SourceInput(project=project, locations=locations, **settings))

    def clusters(self, *clusters):
        self.cloud.put(f"{google.DIRECTOR}/{google.REGION}/clusters", clusters)

    def nodes(self, *nodes, cluster="a"):
        self.cloud.put(f"{google.DIRECTOR}/{google.REGION}/clusters/{cluster}/nodes", nodes)

    def fleet(self, *nodes):
        """One cluster, `a`, with these nodes."""
        self.clusters(google.cluster("a"))
        self.nodes(*nodes)

    def operations(self, *operations):
        self.cloud.put(f"{google.DIRECTOR}/{google.REGION}/operations", operations)

    def training(self, *clusters):
        self.cloud.put(f"{google.VERTEX}/{google.REGION}/modelDevelopmentClusters", clusters)

    def training_operations(self, *operations):
        self.cloud.put(f"{google.VERTEX}/{google.REGION}/operations", operations)

    def jobs(self, *jobs):
        self.cloud.put(f"{google.VERTEX}/{google.REGION}/customJobs", jobs)

    def lustres(self, *instances):
        self.cloud.put(f"{google.LUSTRE}/projects/p/locations/-/instances", instances)

    def exports(self, *exports):
        self.cloud.put(f"{google.LUSTRE}/{google.ZONE}/operations", exports)

    def fail(self, kind, path="", **details):
        self.simulator.inject(Fault(kind, path, **details))

    def recover(self):
        self.simulator.clear_faults()

    def wait(self, **length):
        self.clock.shift(timedelta(**length))
        return timezone.now()

    def poll(self, **after):
        self.wait(**after)
        poll_in_order(active_feeds())

    def feed(self, kind):
        return Feed.objects.get(kind=kind)
