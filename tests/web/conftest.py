import pytest
from django.utils import timezone

from fleet.alerts.defaults import install_default_rules
from fleet.management.demo_history import backfill
from fleet.simulator import Simulator, StoryCloud
from tests.notify.receiver import LOOPBACK


@pytest.fixture
def story(db, clock, pauses, monkeypatch, settings):
    """The demo's fleet, with a thinner past."""
    monkeypatch.setattr("fleet.management.demo_history._NODE_POLLS", 600 * 12)
    settings.FLEET_WEBHOOK_ALLOW = LOOPBACK
    install_default_rules()
    cloud = StoryCloud(now=timezone.now())
    with Simulator(cloud) as simulator:
        backfill(simulator, cloud, 600, timezone.now())
