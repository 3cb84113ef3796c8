"""One HTTP request, to an address that the guard has checked, within a fixed time.

`http.client` takes a socket that we connected, and never logs a URL, follows a redirect, inflates
a reply or looks for a proxy.
"""

import socket
import ssl
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from ipaddress import ip_address
from threading import Timer
from time import monotonic

import certifi

from fleet.notify.endpoint import Endpoint
from fleet.notify.guard import Address, Networks, permitted

TOTAL_SECONDS = 10.0
MAX_REPLY_BYTES = 8192


@dataclass(frozen=True, slots=True, repr=False)
class Request:
    """A POST of JSON or, without a body, a GET."""

    body: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, repr=False)
class Reply:
    status: int
    retry_after: str
    body: bytes


def exchange(endpoint: Endpoint, request: Request, allow: Networks) -> Reply:
    """Raises UserError if the guard refuses, and OSError or HTTPException if the network fails."""
    deadline = monotonic() + TOTAL_SECONDS
    addresses = permitted(_resolve(endpoint.host, deadline), allow)
    with ExitStack() as stack:
        stream = stack.enter_context(_connect(addresses, endpoint.port, deadline))
        stack.enter_context(_cut_off(stream, deadline))
        connection: HTTPConnection
        if endpoint.tls:
            connection = HTTPSConnection(endpoint.host, endpoint.port, context=_tls_context())
            stream = _tls_context().wrap_socket(stream, server_hostname=endpoint.host)
        else:
            connection = HTTPConnection(endpoint.host, endpoint.port)
        # Given a socket, the connection does not look the name up a second time.
        connection.sock = stream
        stack.enter_context(closing(connection))
        method = "GET" if request.body is None else "POST"
        headers = _headers(endpoint, request)
        connection.request(method, endpoint.path_and_query, request.body, headers)
        response = stack.enter_context(connection.getresponse())
        return Reply(response.status, response.getheader("Retry-After", ""), _read(response))


@cache
def _tls_context() -> ssl.SSLContext:
    """Trusts the system's authorities, and the public ones even where the system has none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _resolve(host: str, deadline: float) -> list[Address]:
    # getaddrinfo has no timeout, so it runs in a thread that can be left behind.
    pool = ThreadPoolExecutor(1)
    lookup = pool.submit(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    pool.shutdown(wait=False)
    return [ip_address(place[0]) for *_, place in lookup.result(_time_left(deadline))]


def _connect(addresses: Sequence[Address], port: int, deadline: float) -> socket.socket:
    *earlier, last = addresses
    for address in earlier:
        with suppress(OSError):
            # An address that drops packets must leave time for the next.
            return socket.create_connection((str(address), port), _time_left(deadline) / 3)
    return socket.create_connection((str(last), port), _time_left(deadline))


@contextmanager
def _cut_off(stream: socket.socket, deadline: float) -> Iterator[None]:
    """Hang up at the deadline. A socket's own timeout starts afresh with each byte of a trickle."""

    def hang_up() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    stream.settimeout(TOTAL_SECONDS)
    # A duplicate, because starting TLS takes the original's descriptor away.
    with stream.dup() as handle:
        timer = Timer(_time_left(deadline), hang_up)
        timer.start()
        try:
            yield
        except (OSError, HTTPException) as error:
            if monotonic() >= deadline:
                raise TimeoutError from error
            raise
        finally:
            timer.cancel()
            timer.join()


def _time_left(deadline: float) -> float:
    if (seconds := deadline - monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _headers(endpoint: Endpoint, request: Request) -> dict[str, str]:
    headers = {"User-Agent": "Fleet", "Connection": "close", **request.headers}
    if request.body is not None:
        headers["Content-Type"] = "application/json"
    if endpoint.basic_credentials:
        headers["Authorization"] = f"Basic {endpoint.basic_credentials}"
    return headers


def _read(response: HTTPResponse) -> bytes:
    buffer = bytearray(MAX_REPLY_BYTES)
    try:
        return bytes(buffer[: response.readinto(buffer)])
    except (OSError, HTTPException):
        # The status has settled the matter: to fail now would send the message twice.
        return b""
