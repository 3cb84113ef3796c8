import pytest

from fleet.simulator import ScriptedCloud, Simulator


@pytest.fixture
def cloud():
    return ScriptedCloud()


@pytest.fixture
def simulator(cloud):
    with Simulator(cloud, max_page_size=3) as simulator:
        yield simulator
