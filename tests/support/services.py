"""Private Postgres and Redis servers on loopback.

`python -m tests.support.services COMMAND` runs a command with TEST_DATABASE_URL set.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import redis

from tests.support.processes import eventually, reserved_port


def postgres_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else name


class Postgres:
    def __init__(self, *options):
        self._options = options

    def __enter__(self):
        self.folder, self.port, self._names = Path(tempfile.mkdtemp()), reserved_port(), count()
        # Postgres refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--username=fleet", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -N 300 {shlex.join(self._options)}"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    @property
    def pid(self):
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def url(self, name="postgres"):
        return f"postgres://fleet@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"fleet{next(self._names)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        subprocess.run(
            [postgres_program(program), "--pgdata", self.folder / "data", *arguments],
            user=self._user,
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )


class Redis:
    def __init__(self, *options):
        self._options = options

    def __enter__(self):
        self.port = reserved_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(
            [*command, *self._options], stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir()
        )
        eventually(self._answers)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        try:
            return redis.Redis.from_url(self.url).ping()
        except redis.ConnectionError:
            return False


if __name__ == "__main__":
    with Postgres() as server:
        status = subprocess.call(
            sys.argv[1:], env={**os.environ, "TEST_DATABASE_URL": server.url()}
        )
    sys.exit(status)
