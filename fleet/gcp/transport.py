"""The connection under google-api-python-client.

Its own httplib2 transport is not thread-safe, has no timeout and ignores HTTPS_PROXY.
"""

from dataclasses import dataclass
from functools import cache
from tempfile import SpooledTemporaryFile
from threading import Lock
from time import monotonic
from typing import Any

import google.auth
import httplib2
import requests
import urllib3
from google.auth.exceptions import GoogleAuthError, TransportError
from google.auth.transport.requests import AuthorizedSession
from requests.adapters import HTTPAdapter

from fleet.domain.feeds import Problem
from fleet.gcp.failures import SIGN_IN, ListingError

REQUEST_SECONDS = 30
MAX_REPLY_BYTES = 64 * 2**20

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_CONNECTIONS = 32
_session_lock = Lock()


@cache
def _session(*, signed_in: bool) -> requests.Session:
    if signed_in:
        credentials, _ = google.auth.default(scopes=[_SCOPE])
        session: requests.Session = AuthorizedSession(credentials)  # type: ignore[no-untyped-call]
    else:
        session = requests.Session()
        session.trust_env = False
    for scheme in ("https://", "http://"):
        session.mount(scheme, HTTPAdapter(_CONNECTIONS, _CONNECTIONS))
    return session


@dataclass(frozen=True)
class Transport:
    """Has the shape of httplib2.Http, and can only GET."""

    signed_in: bool

    def request(
        self, uri: str, method: str, body: str | None, headers: dict[str, str]
    ) -> tuple[Any, bytes]:
        if headers.pop("x-http-method-override", None):
            # The library moves a long query, such as a long page token, into a POST.
            uri = f"{uri}?{body}"
        headers.pop("content-length", None)
        try:
            return self._get(uri, headers)
        except (requests.Timeout, urllib3.exceptions.TimeoutError) as error:
            cause = f"Google did not answer within {REQUEST_SECONDS} s."
            raise ListingError(Problem.TIMEOUT, cause) from error
        except (requests.RequestException, urllib3.exceptions.HTTPError, TransportError) as error:
            cause = f"The connection to Google failed ({type(error).__name__})."
            remedy = "Check the worker's network and proxy. Fleet tries again by itself."
            raise ListingError(Problem.UNAVAILABLE, cause, remedy) from error
        except GoogleAuthError as error:
            cause = f"No usable Google credentials: {error.args[0]}"
            raise ListingError(Problem.CREDENTIALS, cause, SIGN_IN) from error

    def _get(self, uri: str, headers: dict[str, str]) -> tuple[Any, bytes]:
        with _session_lock:
            session = _session(signed_in=self.signed_in)
        deadline = monotonic() + REQUEST_SECONDS
        with session.get(
            uri, headers=headers, timeout=REQUEST_SECONDS, stream=True, allow_redirects=False
        ) as reply:
            body = _read(reply, deadline)
        return httplib2.Response({**reply.headers, "status": reply.status_code}), body


def _read(reply: requests.Response, deadline: float) -> bytes:
    # Past a usual page's size it goes to disk: memory that a thread once held is seldom given back.
    with SpooledTemporaryFile(max_size=2 * 2**20) as body:
        # read1 returns whatever has arrived, so a trickle cannot outlast the deadline.
        while chunk := reply.raw.read1(2**18, decode_content=True):
            body.write(chunk)
            if body.tell() > MAX_REPLY_BYTES:
                cause = f"A reply was larger than the limit of {MAX_REPLY_BYTES >> 20} MB."
                raise ListingError(Problem.MALFORMED, cause)
            if monotonic() > deadline:
                raise requests.Timeout
        reply.raw.release_conn()
        body.seek(0)
        return body.read()
