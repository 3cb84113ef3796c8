import pytest
from django.utils import timezone

from fleet.management.demo_history import backfill
from fleet.simulator import Simulator, StoryCloud


@pytest.fixture
def story(db, clock, pauses, monkeypatch):
    """The demo's fleet, with a thinner past."""
    monkeypatch.setattr("fleet.management.demo_history._NODE_POLLS", 600 * 12)
    cloud = StoryCloud(now=timezone.now())
    with Simulator(cloud) as simulator:
        backfill(simulator, cloud, 600, timezone.now())
