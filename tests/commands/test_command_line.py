import stat

import pytest

from fleet.simulator import Fault, Simulator, StoryCloud
from tests.support.processes import Installation


@pytest.fixture(scope="module")
def simulator():
    with Simulator(StoryCloud()) as running:
        yield running


@pytest.fixture
def fleet(tmp_path, simulator):
    simulator.clear_faults()
    return Installation(tmp_path, FLEET_GOOGLE_ENDPOINT=simulator.endpoint)


def test_a_first_poll_sets_up_the_database_and_follows_discovery(fleet, simulator):
    fleet.ok("source", "add", " ACME-serving ")
    assert "1 cluster, 40 nodes\n  Managed Lustre is not enabled." in fleet.ok("poll")
    assert fleet.ok("source", "list").split()[:2] == ["acme-serving", "ok"]
    for name in ("fleet.sqlite3", "secret_key"):
        assert stat.S_IMODE((fleet.folder / "data" / name).stat().st_mode) == 0o600

    simulator.inject(Fault("permission_denied", "/nodes"))
    failed = fleet.run("poll")
    assert failed.returncode == 1
    assert "Grant hypercomputecluster.nodes.list" in failed.stdout


def test_a_token_is_printed_alone(fleet):
    [token] = fleet.ok("token", "create", "reports").splitlines()
    assert token.startswith("fleet_")


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ("pol", {}, "no command “pol”"),
        ("poll", {}, "fleet source add"),
        ("source add 1234", {}, "not its number"),
        ("source add p --interval 0", {}, "`interval`"),
        ("source remove p", {}, "does not watch"),
        ("source", {}, "add|list|remove"),
        ("token create x --role king", {}, "`role`"),
        ("up --port 99999", {}, "65,535"),
        ("beat", {}, "REDIS_URL"),
        ("poll", {"DATABASE_URL": "mysql://x"}, "DATABASE_URL must start with"),
        ("poll", {"DATABASE_URL": "postgres://127.0.0.1:1/x"}, "database cannot be used"),
    ],
)
def test_a_mistake_is_reported_in_one_line(fleet, arguments, settings, cause):
    result = fleet.run(*arguments.split(), **settings)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in line
