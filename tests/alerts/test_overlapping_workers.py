"""Another worker acts at the worst moment, and clocks disagree."""

from datetime import timedelta

import pytest
from django.utils import timezone

from fleet.alerts import outbox
from fleet.alerts.evaluation import evaluate
from fleet.store.models import Delivery, Destination
from tests.support.google import nodes


@pytest.fixture
def queued(world, failing):
    world.poll()
    evaluate(timezone.now())


@pytest.fixture
def before(monkeypatch):
    """Has something happen just before the outbox next calls a function."""

    def arrange(name, happen):
        real = getattr(outbox, name)

        def once(*args, **kwargs):
            monkeypatch.setattr(outbox, name, real)
            happen()
            return real(*args, **kwargs)

        monkeypatch.setattr(outbox, name, once)

    return arrange


def test_only_one_of_two_senders_gets_the_lease(pager, queued, before):
    before("_lease", lambda: outbox._lease(Destination.objects.get()))
    pager.deliver()
    assert pager.heard == []


def test_a_message_that_another_sender_just_delivered_is_not_sent_again(pager, queued, before):
    before("_lease", pager.deliver)
    pager.deliver()
    assert pager.heard == ["firing"]


def test_a_sender_that_outlives_its_lease_does_not_undo_a_delivery(pager, world, queued, before):
    def overtake():
        world.clock.shift(outbox.LEASE)
        pager.deliver()
        pager.receiver.status = 503

    before("send", overtake)
    pager.deliver()
    assert (len(pager.heard), Delivery.objects.get().state) == (2, "delivered")


def test_a_lease_from_before_the_clock_stepped_back_holds_nothing_up(pager, world, queued):
    outbox._lease(Destination.objects.get())
    world.wait(hours=-1)
    pager.deliver()
    assert pager.heard == ["firing"]


def test_an_evaluation_that_was_overtaken_is_dropped(pager, world):
    pager.rule("node_out_too_long", threshold=0.01)
    world.fleet(*nodes(2, down=[0]))
    world.poll()
    evaluate(world.wait(seconds=40))
    evaluate(timezone.now() - timedelta(seconds=10))
    assert pager.states() == ["firing"]


def test_a_clock_that_steps_back_does_not_lengthen_the_wait(pager, world):
    pager.rule(for_seconds=120)
    world.fleet(*nodes(2, down=[0]))
    for minutes in (0, -60, 2):
        pager.round(minutes=minutes)
    assert pager.heard == ["firing"]


def test_a_form_that_is_sent_twice_at_once_is_not_a_server_error(admin, monkeypatch):
    def seal_while_another_saves(target):
        Destination.objects.create(name="pager")
        return ""

    monkeypatch.setattr("fleet.actions.destinations.seal", seal_while_another_saves)
    body = {"name": "pager", "kind": "pagerduty", "routing_key": "k" * 32}
    assert "at the same moment" in admin.send("/destinations", body).json()["detail"]
