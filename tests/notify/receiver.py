"""A real HTTP server on loopback that keeps what it is sent."""

import json
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network
from threading import Condition, Event, Thread

LOOPBACK = [ip_network("127.0.0.1/32")]


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Set `status`, `headers` and `reply` to choose the answer. Any path under `url` works."""

    def __init__(self, tls=None):
        self.requests = []
        self.status = 200
        self.headers = {}
        self.reply = "ok"
        self._arrived = Condition()
        self._released = Event()
        self._released.set()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    @contextmanager
    def hold(self):
        """Within this block, requests are recorded but not answered."""
        self._released.clear()
        try:
            yield
        finally:
            self._released.set()

    def wait_for(self, count, timeout=10):
        """The requests so far, once there are at least `count`."""
        with self._arrived:
            arrived = self._arrived.wait_for(lambda: len(self.requests) >= count, timeout)
            assert arrived, f"{len(self.requests)} of {count} requests arrived"
            return list(self.requests)

    def _accept(self, request):
        with self._arrived:
            self.requests.append(request)
            self._arrived.notify_all()
        self._released.wait()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        receiver._accept(Received(self.command, self.path, self.headers, body))
        reply = receiver.reply.encode() if isinstance(receiver.reply, str) else receiver.reply
        with suppress(OSError):  # The sender may have hung up.
            self.send_response(receiver.status)
            for name, value in {"Content-Length": len(reply), **receiver.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
