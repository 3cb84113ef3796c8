"""No container runs here. Compose reads the file, and each command in it runs on loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import Installation, eventually, reserved_port
from tests.support.reference import ROOT
from tests.support.services import Postgres, Redis, postgres_program

pytestmark = pytest.mark.services

SECRETS = {"POSTGRES_PASSWORD": "a-password", "FLEET_SECRET_KEY": "a-key"}


def compose_config(folder, **dotenv):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    return subprocess.run(
        [*compose, "--profile", "simulator", "config", "--format", "json"],
        cwd=folder,
        env={name: os.environ[name] for name in ("PATH", "HOME")},
        capture_output=True,
        text=True,
    )


def services_of(folder, **dotenv):
    result = compose_config(folder, **SECRETS, **dotenv)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_there_is_no_default_secret(tmp_path, missing):
    result = compose_config(tmp_path, **SECRETS | {missing: ""})
    assert result.returncode
    assert f"Set {missing}" in result.stderr


def test_only_the_web_server_is_published_and_only_on_loopback(tmp_path):
    services = services_of(tmp_path)
    ports = [(name, port) for name, each in services.items() for port in each.get("ports", [])]
    assert [(name, port["host_ip"]) for name, port in ports] == [("web", "127.0.0.1")]


def test_each_command_and_health_check_works(tmp_path):
    services = services_of(tmp_path, FLEET_GOOGLE_ENDPOINT="http://simulator:8001")
    with Installation(tmp_path) as fleet:
        database = fleet.enter_context(Postgres(*services["postgres"]["command"][1:]))
        broker = fleet.enter_context(Redis(*services["redis"]["command"][1:]))
        on_loopback = {
            "8000": str(fleet.port),
            "8001": str(reserved_port()),
            "0.0.0.0": "127.0.0.1",
            "//simulator:": "//127.0.0.1:",
            "@postgres/fleet": f"@127.0.0.1:{database.port}/postgres",
            "redis://redis:6379/0": broker.url,
        }
        search_path = [Path(sys.executable).parent, Path(postgres_program("pg_isready")).parent]
        fleet.env["PATH"] = os.pathsep.join([*map(str, search_path), os.environ["PATH"]])
        fleet.env["PGPORT"] = str(database.port)
        fleet.program, machine = [], fleet.env

        def local(text):
            for there, here in on_loopback.items():
                text = text.replace(there, here)
            return text

        def enter(name):
            """Containers share no folder."""
            given = services[name].get("environment", {})
            fleet.env = machine | {key: local(value) for key, value in given.items()}
            fleet.env["FLEET_DATA_DIR"] = str(tmp_path / name)
            return [local(word) for word in services[name]["command"]]

        def is_healthy(name):
            enter(name)
            program, *arguments = map(local, services[name]["healthcheck"]["test"][1:])
            port = ["-p", broker.port] if name == "redis" else []
            return fleet.run(program, *port, *arguments).returncode == 0

        assert is_healthy("postgres")
        assert is_healthy("redis")
        fleet.ok(*enter("migrate"))
        assert not is_healthy("web")
        assert not is_healthy("worker")
        for name in ("simulator", "web", "beat", "worker", "worker"):
            fleet.start(*enter(name))
        eventually(lambda: is_healthy("web") and is_healthy("worker"), 90)

        fleet.program = ["fleet"]
        fleet.ok("source", "add", "acme-serving")
        api = fleet.api()
        eventually(lambda: api.get("/nodes/histogram").json()["total"] == 40)
