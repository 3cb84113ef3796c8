"""The REST API from outside: against its own schema, and as the docs use it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from fleet.simulator import Simulator, StoryCloud
from tests.support.processes import Installation
from tests.support.reference import ROOT

pytestmark = pytest.mark.services


@pytest.fixture
def fleet(tmp_path):
    """No worker runs, so nothing is sent to any destination or project that a test makes up."""
    with (
        Simulator(StoryCloud()) as simulator,
        Installation(tmp_path, FLEET_GOOGLE_ENDPOINT=simulator.endpoint) as fleet,
    ):
        fleet.ok("source", "add", "acme-training")
        fleet.ok("poll")
        fleet.serve("web")
        yield fleet


def token(fleet, role):
    return fleet.ok("token", "create", role, "--role", role).strip()


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(fleet):
    checks = "not_a_server_error,response_schema_conformance"
    command = [
        *(
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{fleet.url}/api/v1/openapi.json",
        ),
        *("--header", f"Authorization: Bearer {token(fleet, 'admin')}", "--checks", checks),
        *("--seed", "1", "--max-examples", "30", "--phases", "examples,coverage,fuzzing"),
        # It would revoke its own token, and is held below the limit on requests.
        *("--exclude-operation-id", "revoke_token", "--rate-limit", "90/s", "--no-color"),
    ]
    result = subprocess.run(command, cwd=fleet.folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-8000:]


def test_the_monthly_report_in_the_docs_loads_into_pandas(fleet):
    manual = (ROOT / "docs/reports.md").read_text()
    fetch, load = (
        re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("sh", "python")
    )
    env = {**fleet.env, "FLEET": fleet.url, "TOKEN": token(fleet, "viewer")}
    subprocess.run(
        fetch.replace("month=last", "month=this"), shell=True, check=True, env=env, cwd=fleet.folder
    )
    printed = subprocess.check_output([sys.executable, "-c", load], cwd=fleet.folder, text=True)
    assert "train-a" in printed
