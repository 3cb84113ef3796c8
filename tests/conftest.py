import os

import hypothesis
import pytest
import time_machine
from django.core.cache import cache

from fleet.simulator import ScriptedCloud, Simulator
from tests.support.browsing import signed_in
from tests.support.world import START, World

hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the Google client would have slept."""
    slept = []
    monkeypatch.setattr("fleet.gcp.client.sleep", slept.append)
    return slept


@pytest.fixture
def clock():
    with time_machine.travel(START, tick=False) as traveller:
        yield traveller


@pytest.fixture
def world(db, settings, clock, pauses):
    """Fleet watching one region of one project, in a simulator that holds what the test puts."""
    cloud = ScriptedCloud()
    with Simulator(cloud) as simulator:
        settings.FLEET_GOOGLE_ENDPOINT = simulator.endpoint
        yield World(cloud, simulator, clock)


@pytest.fixture
def admin(db, clock):
    return signed_in("admin")


@pytest.fixture
def viewer(db, clock):
    return signed_in("viewer")
