"""The simulator, in a process of its own so that its work is not counted as Fleet's."""

import json
import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from multiprocessing.connection import Connection
from typing import Any

import requests

from fleet.simulator import Simulator, UniformCloud


@dataclass
class Cloud:
    endpoint: str
    anchor: datetime
    clusters: int
    projects: int
    minute: int = 0

    def next_minute(self) -> None:
        """Moves on, and has the simulator render the new minute before anyone is timed."""
        self.minute += 1
        moment = self.anchor + timedelta(minutes=self.minute)
        requests.post(f"{self.endpoint}/_simulator/clock", json={"now": moment.isoformat()})
        for _ in self.node_pages(first_only=True):
            pass

    def node_pages(self, *, first_only: bool = False) -> Iterator[dict[str, Any]]:
        """The least that any poller must do: fetch every page and parse it."""
        api = f"{self.endpoint}/hypercomputecluster.googleapis.com/v1beta"
        with requests.Session() as session:
            session.trust_env = False
            for number in range(self.clusters):
                region = f"projects/bench-{number % self.projects}/locations/us-central1"
                query: dict[str, Any] = {"pageSize": 1 if first_only else 1000}
                while True:
                    reply = session.get(f"{api}/{region}/clusters/c{number}/nodes", params=query)
                    page = json.loads(reply.content)
                    yield page
                    if first_only or "nextPageToken" not in page:
                        break
                    query["pageToken"] = page["nextPageToken"]


@contextmanager
def simulated(
    nodes: int, clusters: int = 20, projects: int = 1, latency: float = 0, **shape: Any
) -> Iterator[Cloud]:
    anchor = datetime.now(UTC).replace(second=0, microsecond=0)
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    shape |= {"nodes": nodes, "clusters": clusters, "projects": projects, "now": anchor}
    process = context.Process(target=_serve, args=(theirs, latency, shape))
    process.start()
    try:
        cloud = Cloud(ours.recv(), anchor, clusters, projects)
        cloud.next_minute()
        yield cloud
    finally:
        process.terminate()
        process.join()


def _serve(pipe: Connection, latency: float, shape: dict[str, Any]) -> None:
    with Simulator(UniformCloud(**shape), latency=latency) as simulator:
        pipe.send(simulator.endpoint)
        pipe.recv()
