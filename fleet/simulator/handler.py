"""One HTTP connection: the controls, and the faults that change how an answer is sent."""

import math
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from itertools import chain, repeat
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from fleet.simulator.errors import ApiError, invalid_argument
from fleet.simulator.faults import Fault

if TYPE_CHECKING:
    from fleet.simulator.server import Simulator

_JSON = "application/json; charset=UTF-8"
_HTML_PAGE = b"<!DOCTYPE html><html lang=en><title>Sign in</title><p>Sign in to continue.</html>"
_OVERSIZED_MEBIBYTES = 80
_TRICKLE_PAUSE = 0.05


class _Clock(msgspec.Struct, forbid_unknown_fields=True):
    now: Annotated[datetime, msgspec.Meta(tz=True)] | None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Simulator"

    def do_GET(self) -> None:
        simulator = self.server
        simulator.requests.append(self.path)
        fault = simulator.faults.take(self.path)
        simulator.stopping.wait(simulator.latency)
        try:
            body = simulator.api.answer(self.path, simulator.now(), fault.kind if fault else None)
        except ApiError as error:
            self._send(error.body, error.code, retry_after=fault.seconds if fault else None)
        else:
            self._deliver(body, fault)

    def do_POST(self) -> None:
        try:
            self._control(self.rfile.read(max(int(self.headers.get("Content-Length", 0)), 0)))
        except (msgspec.DecodeError, ValueError) as error:
            self._send(invalid_argument(f"{self.command} {self.path}: {error}").body, 400)
        else:
            self._send(b"{}")

    def do_DELETE(self) -> None:
        self.do_POST()

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002
        """Stay quiet: `Simulator.requests` is the log."""

    def _control(self, body: bytes) -> None:
        match self.command, self.path:
            case "POST", "/_simulator/clock":
                self.server.frozen_at = msgspec.json.decode(body, type=_Clock).now
            case "POST", "/_simulator/faults":
                self.server.inject(msgspec.json.decode(body, type=Fault))
            case "POST", "/_simulator/inbox":
                pass  # Accepts any message, so that the demo has somewhere to deliver alerts.
            case "DELETE", "/_simulator/faults":
                self.server.clear_faults()
            case _:
                raise ValueError("no such control, and the simulated APIs are read-only")

    def _deliver(self, body: bytes, fault: Fault | None) -> None:
        match fault:
            case Fault(kind="html"):
                self._send(_HTML_PAGE, content_type="text/html; charset=UTF-8")
            case Fault(kind="truncated"):
                self._send(body[: len(body) // 2])
            case Fault(kind="empty_body"):
                self._send(b"")
            case Fault(kind="disconnect"):
                self.close_connection = True
            case Fault(kind="hang", seconds=seconds):
                self.server.stopping.wait(seconds)
                self._send(body)
            # Leading blanks keep the JSON valid, so only a deadline or a size limit can object.
            case Fault(kind="trickle", seconds=seconds):
                self._stream(chain(self._slow_blanks(seconds), [body]))
            case Fault(kind="oversized"):
                self._stream(chain(repeat(b" " * 2**20, _OVERSIZED_MEBIBYTES), [body]))
            case _:
                self._send(body)

    def _slow_blanks(self, seconds: float | None) -> Iterator[bytes]:
        end = math.inf if seconds is None else time.monotonic() + seconds
        while time.monotonic() < end and not self.server.stopping.wait(_TRICKLE_PAUSE):
            yield b" "

    def _send(
        self,
        body: bytes,
        status: int = 200,
        *,
        content_type: str = _JSON,
        retry_after: float | None = None,
    ) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        if retry_after is not None:
            self.send_header("Retry-After", str(math.ceil(retry_after)))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, chunks: Iterable[bytes]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", _JSON)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in chain(chunks, [b""]):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
