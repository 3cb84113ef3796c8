import json
import signal
import socket
from pathlib import Path

import httpx
import psutil
import pytest

from fleet.simulator import Fault
from tests.support.processes import eventually, reserved_port, setup_link

pytestmark = pytest.mark.services

BANNER = "Nothing is being polled"


def family_of(process):
    """The web server, its two children and the worker."""
    parent = psutil.Process(process.pid)
    eventually(lambda: len(parent.children(recursive=True)) == 4)
    return parent.children(recursive=True)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_one_command_polls_serves_and_alerts(site):
    up = site.serve("up")
    site.watch()
    site.assert_recovers()
    assert BANNER not in site.browser(up).get("/").raise_for_status().text
    assert httpx.get(setup_link(up)).status_code == 404
    assert len(up.log.read_text().splitlines()) == 2
    assert {path.name for path in site.folder.iterdir()} == {"data", up.log.name}


def test_with_redis_it_runs_a_beat_too(shared):
    shared.serve("up")
    shared.watch()
    shared.assert_recovers()


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGKILL, -9)]
)
def test_stopping_it_leaves_no_orphans(site, number, status):
    up = site.serve("up")
    family = family_of(up)
    up.send_signal(number)
    assert up.wait(15) == status
    eventually(lambda: not any(map(is_alive, family)), 15)
    assert "Traceback" not in up.log.read_text()


@pytest.mark.parametrize("part", ["web", "worker"])
def test_when_one_part_dies_the_rest_stop(site, part):
    up = site.serve("up")
    family = family_of(up)
    next(each for each in family if each.ppid() == up.pid and part in each.cmdline()).kill()
    assert up.wait(15) == 1
    assert f"The {part} process stopped" in up.log.read_text()
    eventually(lambda: not any(map(is_alive, family)), 5)


@pytest.mark.parametrize("command", ["up", "web", "demo", "simulate"])
def test_a_busy_port_is_reported_in_one_line(site, command):
    with socket.create_server(("127.0.0.1", site.port)):
        result = site.run(command, "--port", site.port)
    problem = f"fleet: Cannot listen on 127.0.0.1 port {site.port}: Address already in use.\n"
    assert (result.returncode, result.stderr) == (1, problem)


def test_the_demo_ignores_real_settings_and_removes_its_folder(site):
    temporary = site.folder / "tmp"
    temporary.mkdir()
    site.env |= {
        "DATABASE_URL": f"postgres://127.0.0.1:{reserved_port()}/x",
        "TMPDIR": str(temporary),
    }
    demo = site.serve("demo", "--nodes", 50)
    assert httpx.get(f"{site.url}/api/v1/clusters").json()["items"]
    assert list(temporary.glob("*/fleet.sqlite3"))
    demo.terminate()
    assert demo.wait(15) == 0
    assert not list(temporary.iterdir())
    assert not Path(site.env["FLEET_DATA_DIR"]).exists()


def test_every_page_says_so_until_a_worker_is_heard_from(site):
    browser = site.browser(site.serve("web"))
    for path in ("/", "/nodes", "/alerts", "/settings/users"):
        assert BANNER in browser.get(path).text
    site.start("worker")
    eventually(lambda: BANNER not in browser.get("/").raise_for_status().text)


def test_fleet_gunicorn_and_celery_all_log_json_lines(shared, redis):
    def loggers():
        lines = shared.logs().splitlines()
        entries = [json.loads(line) for line in lines if shared.url not in line]
        assert all({"time", "severity", "message"} <= entry.keys() for entry in entries)
        return {entry["logger"].partition(".")[0] for entry in entries}

    shared.start("beat")
    worker = shared.start("worker")
    web = psutil.Process(shared.serve("web").pid)
    shared.watch()
    web.children()[0].kill()
    shared.put_cluster({"name": 7})
    eventually(lambda: {"fleet", "gunicorn"} <= loggers())
    redis.stop()
    eventually(lambda: "celery" in loggers())
    worker.terminate()
    assert worker.wait(10) == 0
    assert loggers()


def test_a_worker_stops_promptly_although_a_poll_hangs(site):
    site.simulator.inject(Fault("hang"))
    site.ok("source", "add", "p")
    worker = site.start("worker")
    eventually(lambda: site.simulator.requests)
    worker.terminate()
    assert worker.wait(10) == 0
