"""Reads everything that a simulator serves, as a poller would."""

from collections import defaultdict
from datetime import UTC, datetime

from fleet.simulator import Simulator
from tests.simulator.client import DIRECTOR, LUSTRE, VERTEX, get, last_segment, list_all

ANCHOR = datetime(2027, 1, 13, 9, 30, tzinfo=UTC)


def crawl(cloud, at=ANCHOR):
    found = defaultdict(list)
    with Simulator(cloud) as simulator:
        simulator.frozen_at = at
        for project in cloud.projects:
            _cluster_director(simulator, project, found)
            _vertex(simulator, project, found)
            _lustre(simulator, project, found)
    return found


def by_id(resources):
    return {last_segment(resource["name"]): resource for resource in resources}


def _cluster_director(simulator, project, found):
    for location in list_all(simulator, f"{DIRECTOR}/projects/{project}/locations"):
        found["locations"].append(location)
        found["operations"] += list_all(simulator, f"{DIRECTOR}/{location['name']}/operations")
        for cluster in list_all(simulator, f"{DIRECTOR}/{location['name']}/clusters"):
            found["clusters"].append(cluster)
            found["nodes"] += list_all(simulator, f"{DIRECTOR}/{cluster['name']}/nodes")


def _vertex(simulator, project, found):
    for location in list_all(simulator, f"{VERTEX}/projects/{project}/locations"):
        api = f"{location['locationId']}-{VERTEX}"
        parent = f"{api}/{location['name']}"
        found["jobs"] += list_all(simulator, f"{parent}/customJobs")
        found["vertex_operations"] += list_all(simulator, f"{parent}/operations")
        page = get(simulator, f"{parent}/modelDevelopmentClusters")
        for cluster in page.get("modelDevelopmentClusters", []):
            found["training"].append(get(simulator, f"{api}/{cluster['name']}"))


def _lustre(simulator, project, found):
    parent = f"{LUSTRE}/projects/{project}/locations"
    instances = get(simulator, f"{parent}/-/instances").get("instances", [])
    found["lustres"] += instances
    for zone in sorted({instance["name"].split("/")[3] for instance in instances}):
        found["exports"] += list_all(simulator, f"{parent}/{zone}/operations")
