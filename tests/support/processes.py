"""Real `fleet` processes."""

import atexit
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import count

import httpx

from fleet import environment


def reserved_port():
    """A port that refuses connections until a server binds it by number.

    It stays bound, or Linux could hand it to another test's socket before that server starts.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    atexit.register(holder.close)
    return holder.getsockname()[1]


def eventually(check, seconds=45):
    """Other processes keep real time, so their effects can only be awaited."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := check():
                return result
            failure = AssertionError(f"still {result!r} after {seconds} s")
        except (httpx.HTTPError, OSError) as error:
            failure = error
        if time.monotonic() > deadline:
            raise failure
        time.sleep(0.1)


class Installation(ExitStack):
    """A data folder and settings, and the processes started with them."""

    def __init__(self, folder, **settings):
        super().__init__()
        self.folder, self.port, self._logs = folder, reserved_port(), count()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            **os.environ,
            **{variable.name: "" for variable in environment.VARIABLES},
            "FLEET_DATA_DIR": str(folder / "data"),
            "NO_GCE_CHECK": "true",
            # Nothing listens there, so no process can reach for Google by mistake.
            "FLEET_GOOGLE_ENDPOINT": f"http://127.0.0.1:{reserved_port()}",
            **settings,
        }
        self.program = [sys.executable, "-m", "fleet"]

    def run(self, *arguments, **settings):
        command = [*self.program, *map(str, arguments)]
        env = self.env | settings
        return subprocess.run(
            command, env=env, cwd=self.folder, capture_output=True, text=True, timeout=180
        )

    def ok(self, *arguments, **settings):
        result = self.run(*arguments, **settings)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def start(self, *arguments):
        log = self.folder / f"{next(self._logs)}-{arguments[0]}.log"
        with log.open("w") as output:
            command = [*self.program, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=output, stderr=output
            )
        process.log = log
        self.callback(_stop, process)
        return process

    def serve(self, command, *arguments):
        process = self.start(command, "--port", self.port, *arguments)
        # The demo polls three weeks of history before it listens.
        eventually(
            lambda: process.poll() is not None or httpx.get(f"{self.url}/readyz").is_success, 300
        )
        assert process.poll() is None, process.log.read_text()
        return process

    def api(self, role="admin"):
        token = self.ok("token", "create", "tests", "--role", role).strip()
        headers = {"Authorization": f"Bearer {token}"}
        return self.enter_context(
            httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=30)
        )

    def browser(self, web):
        """Signed in as the admin, whom it creates with the link that `web` printed."""
        client = self.enter_context(httpx.Client(base_url=self.url, timeout=30))
        link = setup_link(web)
        form = {"username": "admin", "password": "a long password"}
        form["csrfmiddlewaretoken"] = client.get(link).cookies["fleet_csrf"]
        assert client.post(link, data=form).is_redirect
        return client

    def logs(self):
        return "".join(log.read_text() for log in sorted(self.folder.glob("*.log")))


def setup_link(process):
    return re.search(r"http\S+/setup/\S+", process.log.read_text())[0]


def _stop(process):
    process.terminate()
    process.send_signal(signal.SIGCONT)
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
