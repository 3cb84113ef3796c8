import sys

import pytest

from tests.processes.site import Site
from tests.support.services import Postgres, Redis


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def site(tmp_path):
    """On SQLite and the in-memory broker, with nothing started."""
    with Site(tmp_path) as running:
        yield running
        # Shown if the test failed.
        sys.stderr.write(running.logs())


@pytest.fixture
def shared(postgres, redis, site):
    """The same, on Postgres and Redis."""
    site.env |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    return site


@pytest.fixture
def worker(shared):
    """The only worker of `shared`, which is polling."""
    shared.start("beat")
    process = shared.start("worker")
    shared.serve("web")
    shared.watch()
    return process
