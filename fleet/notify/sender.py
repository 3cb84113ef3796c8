"""The one door for outbound messages. Each call makes one attempt, and never raises."""

import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum
from http import HTTPStatus
from http.client import HTTPException

from fleet.domain.errors import UserError
from fleet.domain.notices import Notice
from fleet.notify.endpoint import Endpoint
from fleet.notify.excerpt import excerpt
from fleet.notify.guard import Networks
from fleet.notify.kinds import KINDS
from fleet.notify.target import Target
from fleet.notify.transport import TOTAL_SECONDS, Request, exchange

MAX_RETRY_AFTER_SECONDS = 3600.0

# Our own words, because an error's text can quote the URL. The first match wins.
_EXPLANATIONS: dict[type[Exception], str] = {
    TimeoutError: f"The destination did not answer within {TOTAL_SECONDS:.0f} s.",
    socket.gaierror: "The destination's host name could not be resolved.",
    ConnectionRefusedError: "The destination refused the connection.",
    ssl.SSLCertVerificationError: "The destination's certificate is not trusted for its name.",
    ssl.SSLError: "The TLS connection failed. Does the destination speak https?",
    ConnectionError: "The destination closed the connection without an answer.",
    HTTPException: "The destination's answer was not valid HTTP.",
    OSError: "The destination could not be reached.",
}


class Verdict(StrEnum):
    DELIVERED = "delivered"
    RETRY = "retry"
    REJECTED = "rejected"
    GONE = "gone"


@dataclass(frozen=True, slots=True)
class Result:
    verdict: Verdict
    status: int | None
    reply: str
    """The start of the reply, or why there was none. Holds no secret."""
    retry_after: float = 0.0
    """How many seconds the receiver asked us to wait."""


def send(kind: str, target: Target, notice: Notice, *, allow: Networks, now: datetime) -> Result:
    return _attempt(target, lambda: KINDS[kind].render(notice, target.secret, now), allow, now)


def ping(url: str, *, allow: Networks) -> Result:
    return _attempt(Target(url), Request, allow, datetime.now(UTC))


def _attempt(
    target: Target, render: Callable[[], Request], allow: Networks, now: datetime
) -> Result:
    try:
        reply = exchange(Endpoint.parse(target.url), render(), allow)
    except UserError as error:
        return Result(Verdict.REJECTED, None, str(error))
    except Exception as error:
        return Result(Verdict.RETRY, None, _explain(error))
    verdict = _verdict(reply.status)
    wait = _seconds_to_wait(reply.retry_after, now) if verdict is Verdict.RETRY else 0.0
    return Result(verdict, reply.status, excerpt(reply.body, target), wait)


def _explain(error: Exception) -> str:
    known = (text for cause, text in _EXPLANATIONS.items() if isinstance(error, cause))
    return next(known, f"Fleet could not send the message ({type(error).__name__}).")


def _verdict(status: int) -> Verdict:
    if 200 <= status < 300:
        return Verdict.DELIVERED
    if status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
        return Verdict.RETRY
    return Verdict.GONE if status == HTTPStatus.GONE else Verdict.REJECTED


def _seconds_to_wait(retry_after: str, now: datetime) -> float:
    """The header holds either seconds or a date."""
    try:
        if retry_after.strip().replace(".", "", 1).isdecimal():
            seconds = float(retry_after)
        else:
            seconds = (parsedate_to_datetime(retry_after) - now).total_seconds()
    except (ValueError, TypeError, OverflowError):
        return 0.0
    return min(max(seconds, 0.0), MAX_RETRY_AFTER_SECONDS)
