import pytest

from fleet.ingest.probes import permissions
from fleet.simulator import Fault, Simulator, StoryCloud
from tests.support.processes import Installation, eventually, reserved_port
from tests.support.servers import serving

pytestmark = pytest.mark.services


@pytest.fixture
def simulator():
    with Simulator(StoryCloud()) as running:
        yield running


@pytest.fixture
def fleet(tmp_path, simulator):
    with Installation(tmp_path, FLEET_GOOGLE_ENDPOINT=simulator.endpoint) as installation:
        installation.ok("source", "add", "acme-training")
        yield installation


def diagnosis(fleet, **settings):
    result = fleet.run("doctor", **settings)
    assert (result.returncode, result.stderr) == (1, "")
    return result.stdout


def test_a_healthy_installation_passes_with_every_permission_tried(fleet):
    fleet.ok("poll")
    fleet.start("worker")
    eventually(lambda: fleet.run("doctor", "--local").returncode == 0)
    lines = fleet.ok("doctor").splitlines()
    assert all(line.startswith("ok ") for line in lines)
    assert sorted(line.split()[-1] for line in lines if "acme-training" in line) == permissions()


def test_each_missing_permission_comes_with_the_command_that_grants_it(fleet, simulator):
    fleet.ok("poll")
    simulator.inject(Fault("permission_denied", "/customJobs/"))
    said = diagnosis(fleet)
    simulator.inject(Fault("permission_denied"))
    said += diagnosis(fleet)
    update = "gcloud iam roles update fleetViewer --project=acme-training --add-permissions"
    assert [each for each in permissions() if f"{update}={each}`" not in said] == []


def test_a_disabled_api_is_a_failure_only_if_it_worked_before(fleet, simulator):
    enable = "gcloud services enable lustre.googleapis.com --project="
    simulator.inject(Fault("service_disabled", "lustre"))
    said = diagnosis(fleet)
    assert "skipped acme-training: lustre.instances.list: not enabled" in said
    assert enable in said

    simulator.clear_faults()
    fleet.ok("poll")
    simulator.inject(Fault("service_disabled", "lustre"))
    said = diagnosis(fleet)
    assert "FAILED  acme-training: lustre.instances.list" in said
    assert enable in said


def test_refused_credentials_are_reported_once(fleet):
    with serving(lambda request: (401, {"error": {"message": "Expired."}})) as endpoint:
        said = diagnosis(fleet, FLEET_GOOGLE_ENDPOINT=endpoint)
    assert said.count("FAILED  Credentials") == 1
    assert "gcloud auth application-default login" in said


def test_a_missing_worker_broker_and_database_are_each_named(fleet):
    assert "FAILED  Workers" in diagnosis(fleet)
    nowhere = f"127.0.0.1:{reserved_port()}"
    said = diagnosis(fleet, REDIS_URL=f"redis://{nowhere}", DATABASE_URL=f"postgres://{nowhere}/x")
    assert "FAILED  Broker" in said
    assert "FAILED  Database" in said
