"""Runs Fleet's parts as child processes that start and stop together."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from threading import Event, Thread

from django.conf import settings
from django.db import connection

from fleet import environment
from fleet.domain.errors import UserError

STOP_SECONDS = 5
_SUPERVISED = "FLEET_SUPERVISED"


def run_together(host: str, port: int) -> None:
    """Returns when told to stop. If one part dies, the others are stopped and this raises."""
    connection.close()
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    parts = [["web", "--host", host, "--port", str(port)], ["worker"]]
    if settings.FLEET_REDIS_URL:
        parts.append(["beat"])
    children = {
        part[0]: subprocess.Popen(
            [sys.executable, "-m", "fleet", *part],
            stdin=subprocess.PIPE,
            env={**os.environ, _SUPERVISED: "1", environment.SERVED_AT: address_of(host, port)},
            start_new_session=True,
        )
        for part in parts
    }
    try:
        while not stop.wait(0.2):
            for name, child in children.items():
                if child.poll() is not None:
                    raise UserError(f"The {name} process stopped, so the rest were stopped too.")
    finally:
        _stop(list(children.values()))


def stop_with_supervisor() -> None:
    """However the supervisor dies, even by SIGKILL, its end of this process's stdin closes."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if _SUPERVISED in os.environ:
        Thread(target=wait, name="lifeline", daemon=True).start()


def address_of(host: str, port: int) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        problem = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such address"
        raise UserError(f"Cannot listen on {host} port {port}: {problem}.") from None


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(STOP_SECONDS + 1)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
