"""Backup, restore and the move to Postgres, as docs/deployment.md describes them."""

import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from fleet.simulator import Simulator, StoryCloud
from tests.processes.site import broken_invariants
from tests.support.processes import eventually
from tests.support.services import postgres_program

pytestmark = pytest.mark.services

LISTS = (
    *("/clusters", "/nodes", "/operations", "/lustre", "/lustre/exports", "/jobs", "/events"),
    *("/configurations", "/alerts", "/rules", "/destinations", "/deliveries", "/users", "/audit"),
    "/outages",
)
# The time left to a running job, and the length of an open outage.
STILL_COUNTING = dict.fromkeys(["seconds_left", "hours", "hours_in_window"])


def fire_an_alert(site):
    up = site.serve("up")
    site.watch()
    site.set_down(1)
    eventually(lambda: [each for each in site.items("/deliveries") if each["status"]])
    return up


def stop(process):
    process.terminate()
    assert process.wait(15) == 0


def test_a_backup_of_a_running_fleet_restores_with_its_secret_key(site):
    up = fire_an_alert(site)
    site.ok("backup", "saved")
    assert {path.name: path.stat().st_mode & 0o777 for path in site.folder.glob("saved/*")} == {
        "fleet.sqlite3": 0o600,
        "secret_key": 0o600,
    }
    assert "exists already" in site.run("backup", "saved").stderr
    stop(up)
    shutil.rmtree(site.env["FLEET_DATA_DIR"])

    shutil.copytree(site.folder / "saved", site.env["FLEET_DATA_DIR"])
    site.serve("up")
    site.assert_recovers()


def test_a_dump_of_postgres_restores_with_its_secret_key(shared, postgres):
    shared.env["FLEET_SECRET_KEY"] = "the first key"
    up = fire_an_alert(shared)
    assert "pg_dump" in shared.run("backup", "saved").stderr
    dump = [postgres_program("pg_dump"), "--format=custom", shared.env["DATABASE_URL"]]
    saved = subprocess.check_output(dump)
    stop(up)

    url = shared.env["DATABASE_URL"] = postgres.new_database()
    restore = [postgres_program("pg_restore"), "--no-owner", f"--dbname={url}"]
    subprocess.run(restore, input=saved, check=True)
    doctor = shared.run("doctor", "--local", FLEET_SECRET_KEY="another key")
    assert "FAILED  Secret key" in doctor.stdout
    shared.serve("up")
    shared.assert_recovers()


def test_a_transfer_to_postgres_changes_no_answer(site, postgres):
    stop(fire_an_alert(site))
    with Simulator(StoryCloud()) as story:
        site.ok("source", "remove", "p")
        site.ok("source", "add", "acme-training", "--interval", 3600)
        site.ok("poll", FLEET_GOOGLE_ENDPOINT=story.endpoint)
    until = datetime.now(UTC).isoformat()

    def answers():
        web = site.serve("web")
        found = {path: site.items(path, limit=1000) for path in LISTS}
        found["report"] = site.items("/reports/availability", by="nodeset", to=until)
        stop(web)
        return {path: [row | STILL_COUNTING for row in rows] for path, rows in found.items()}

    before = answers()
    site.env["DATABASE_URL"] = postgres.new_database()
    site.ok("transfer", Path(site.env["FLEET_DATA_DIR"], "fleet.sqlite3"))
    for path, rows in answers().items():
        assert rows == before[path], path
    assert broken_invariants(site) == []


def test_fleet_carries_on_after_a_transfer(site, postgres):
    stop(fire_an_alert(site))
    file = Path(site.env["FLEET_DATA_DIR"], "fleet.sqlite3")
    assert "Set DATABASE_URL" in site.run("transfer", file).stderr
    site.env["DATABASE_URL"] = postgres.new_database()
    assert "not a database" in site.run("transfer", file.with_name("secret_key")).stderr
    site.ok("transfer", file)
    assert "in use already" in site.run("transfer", file).stderr
    site.ok("token", "create", "another")
    site.serve("up")
    site.assert_recovers()
