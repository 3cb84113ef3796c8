import pytest
from django.utils import timezone

from fleet.alerts.evaluation import evaluate
from fleet.alerts.outbox import deliver_next
from tests.notify.receiver import LOOPBACK, Receiver
from tests.support.google import nodes


class Pager:
    """A webhook on loopback, and the steps by which a worker would reach it."""

    def __init__(self, world, admin, receiver):
        self.world, self.admin, self.receiver = world, admin, receiver
        self.destination = self.add("hook", receiver)

    def add(self, name, receiver, kind="webhook"):
        return self.create("/destinations", name=name, kind=kind, url=f"{receiver.url}/s3cret-path")

    def create(self, path, /, **body):
        response = self.admin.send(path, body)
        assert response.status_code == 201, response.content
        return response.json()

    def rule(self, condition="nodes_out", **fields):
        defaults = {"name": condition, "destinations": [self.destination["id"]]}
        return self.create("/rules", condition=condition, **defaults | fields)

    def deliver(self):
        while deliver_next():
            pass

    def round(self, **after):
        self.world.poll(**after)
        evaluate(timezone.now())
        self.deliver()

    def summaries(self):
        return [row["summary"] for row in self.admin.items("/alerts", state="firing")]

    def states(self):
        return [row["state"] for row in self.admin.items("/alerts")]

    @property
    def heard(self):
        return [request.json["type"].removeprefix("alert.") for request in self.receiver.requests]


@pytest.fixture
def pager(world, admin, settings):
    settings.FLEET_WEBHOOK_ALLOW = LOOPBACK
    with Receiver() as receiver:
        yield Pager(world, admin, receiver)


@pytest.fixture
def failing(world, pager):
    """A rule that fires at the next round."""
    pager.rule()
    world.fleet(*nodes(2, down=[0]))
