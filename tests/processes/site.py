"""An installation that watches one simulated cluster and tells a webhook when a node is out."""

import json
from threading import Event

from fleet.simulator import ScriptedCloud, Simulator
from tests.support import google
from tests.support.processes import Installation, eventually
from tests.support.reference import ROOT
from tests.support.servers import serving

NODES = 20


def broken_invariants(installation):
    code = "from tests.processes.invariants import report; report()"
    return installation.ok("shell", "--no-imports", "-c", code, PYTHONPATH=str(ROOT)).splitlines()


class Receiver:
    """Takes webhooks. While `answering` is clear, it keeps the sender waiting."""

    def __init__(self, stack):
        self.received, self.answering = [], Event()
        self.answering.set()
        self.url = stack.enter_context(serving(self._answer))
        stack.callback(self.answering.set)

    def heard(self):
        """The type of each message, with repeats of an id left out, as a receiver should."""
        return list(dict(self.received).values())

    def _answer(self, request):
        self.received.append((request.headers["webhook-id"], json.loads(request.body)["type"]))
        self.answering.wait()
        return 200, {}


class Site(Installation):
    def __init__(self, folder, **settings):
        super().__init__(folder, FLEET_WEBHOOK_ALLOW="127.0.0.1", **settings)
        self.cloud = ScriptedCloud()
        self.simulator = self.enter_context(Simulator(self.cloud))
        self.env["FLEET_GOOGLE_ENDPOINT"] = self.simulator.endpoint
        self.receiver = Receiver(self)
        self.put_cluster(google.cluster())
        self.set_down()

    def put_cluster(self, *cluster):
        self.cloud.put(f"{google.DIRECTOR}/{google.REGION}/clusters", cluster)

    def set_down(self, *numbers, reason="XID 79"):
        nodes = google.nodes(NODES, numbers, reason)
        self.cloud.put(f"{google.DIRECTOR}/{google.CLUSTER}/nodes", nodes)

    def watch(self, *others):
        """Needs a web server. Returns once the cluster has been polled."""
        self.rest = self.api()
        self.post("/sources", project="p", locations=["us-central1"], interval=1)
        destinations = [
            self.post("/destinations", name=each.url, kind="webhook", url=each.url, default_rules=0)
            for each in (*others, self.receiver)
        ]
        rule = {"name": "Out", "condition": "nodes_out", "threshold": 1}
        self.post("/rules", **rule, destinations=[each["id"] for each in destinations])
        self.await_down(0)

    def post(self, path, **body):
        response = self.rest.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def get(self, path, **query):
        return self.rest.get(path, params=query).raise_for_status().json()

    def items(self, path, **query):
        return self.get(path, **query)["items"]

    def await_down(self, count, seconds=60):
        def seen():
            counts = self.get("/nodes/histogram", cluster=google.CLUSTER)["counts"]
            return (counts.get("down", 0), counts.get("idle", 0)) == (count, NODES - count)

        eventually(seen, seconds)

    def await_messages(self, count):
        eventually(lambda: len(self.receiver.heard()) >= count, 60)

    def assert_recovers(self):
        """A failure of node 1 is announced, so is its end, and it leaves a sound history."""
        self.set_down(1)
        self.await_down(1)
        self.await_messages(1)
        self.set_down()
        self.await_down(0)
        self.await_messages(2)
        assert self.receiver.heard() == ["alert.firing", "alert.resolved"]
        assert [outage["node"] for outage in self.items("/outages")] == ["a-gpu-1"]
        assert broken_invariants(self) == []
