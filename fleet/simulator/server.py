"""The HTTP server and its controls."""

import socket
import sys
import threading
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from socketserver import ThreadingTCPServer
from typing import Any, Self

from fleet.simulator.api import Api
from fleet.simulator.cloud import Cloud
from fleet.simulator.faults import Fault, FaultPlan
from fleet.simulator.handler import Handler


class Simulator(ThreadingTCPServer):
    """Serves a cloud at `{endpoint}/{google host}/{path}` for the length of a `with` block."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(
        self,
        cloud: Cloud,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        latency: float = 0.0,
        max_page_size: int = 1000,
    ) -> None:
        super().__init__((host, port), Handler)
        self.endpoint = f"http://{host}:{self.server_address[1]}"
        self.api = Api(cloud, max_page_size)
        self.latency = latency
        self.frozen_at: datetime | None = None
        self.requests: deque[str] = deque(maxlen=10_000)
        self.faults = FaultPlan()
        self.stopping = threading.Event()
        self._connections: set[socket.socket] = set()
        self._acceptor = threading.Thread(target=self._accept, name="simulator", daemon=True)

    def __enter__(self) -> Self:
        self._acceptor.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stopping.set()
        # One last connection wakes the acceptor at once; `shutdown()` would wait for its poll.
        socket.create_connection(self.socket.getsockname()).close()
        self._acceptor.join()
        self.server_close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def inject(self, fault: Fault) -> None:
        self.faults.add(fault)

    def clear_faults(self) -> None:
        self.faults.clear()

    def now(self) -> int:
        return int((self.frozen_at or datetime.now(UTC)).timestamp())

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients hang up on slow and oversized answers; that is what those faults are for.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def _accept(self) -> None:
        while not self.stopping.is_set():
            self.handle_request()
