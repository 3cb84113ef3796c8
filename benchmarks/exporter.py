"""The exporter that a team would write instead of Fleet: one series for each node and status."""

from collections.abc import Iterator
from multiprocessing.connection import Connection

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from benchmarks.cloud import Cloud
from fleet.domain.status import node_status, slurm_flags


class Nodes(Collector):
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud

    def collect(self) -> Iterator[GaugeMetricFamily]:
        gauge = GaugeMetricFamily(
            "node_status", "1 for each node", labels=["cluster", "node", "status"]
        )
        for page in self._cloud.node_pages():
            for node in page["nodes"]:
                *_, cluster, _, name = node["name"].split("/")
                status = node_status(
                    node["state"],
                    slurm_flags(tuple(node["slurmDetails"]["states"])),
                    running_jobs=node.get("runningJobs", False),
                    accepting_jobs=node.get("acceptingJobs", False),
                )
                gauge.add_metric([cluster, name, status], 1)
        yield gauge


def serve(pipe: Connection, cloud: Cloud) -> None:
    registry = CollectorRegistry()
    registry.register(Nodes(cloud))
    server, _ = start_http_server(0, "127.0.0.1", registry)
    pipe.send(server.server_port)
    pipe.recv()
