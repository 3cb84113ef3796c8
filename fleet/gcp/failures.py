"""Why a listing failed, and what the user can do about it."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

import msgspec

from fleet.domain.feeds import Api, Failure, Problem
from fleet.domain.names import short_name
from fleet.gcp.wire import text

WAIT = "Fleet keeps the last data and tries again by itself."
SIGN_IN = (
    "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS "
    "for the worker."
)

_PLAIN_WORD = re.compile(r"[\w.:-]{1,100}")


class ListingError(Exception):
    status: int | None = None
    """The HTTP status, when Google refused."""

    def __init__(self, problem: Problem, cause: str, remedy: str = WAIT, wait: float = 0) -> None:
        super().__init__(cause)
        self.failure = Failure(problem, text(cause.replace("\0", "")), remedy, wait)


class _Detail(msgspec.Struct, rename="camel"):
    reason: str = ""
    metadata: dict[str, str] = {}
    retry_delay: str = ""


class _Error(msgspec.Struct):
    message: str = ""
    details: tuple[_Detail, ...] = ()


class _Body(msgspec.Struct):
    error: _Error


def refusal(response: Any, body: bytes, api: Api, permission: str, project: str) -> ListingError:
    """Explain an error reply to a request about `project` that needs `permission`."""
    status = response.status
    try:
        error = msgspec.json.decode(body, type=_Body).error
    except (msgspec.DecodeError, UnicodeDecodeError):
        error = _Error("the reply was not a Google error")
    info = next((detail for detail in error.details if detail.reason), _Detail())
    cause = f"HTTP {status}: {error.message}"
    asked = (_seconds(detail.retry_delay.removesuffix("s")) for detail in error.details)
    wait = max([_seconds(response.get("retry-after", "")), *asked])

    def named(key: str, default: str) -> str:
        # These words end up in commands that people paste into a shell.
        word = short_name(info.metadata.get(key, ""))
        return word if _PLAIN_WORD.fullmatch(word) else default

    if info.reason == "SERVICE_DISABLED":
        enable = f"gcloud services enable {api.service} --project={named('consumer', project)}"
        return ListingError(Problem.SERVICE_DISABLED, cause, f"Enable the API: `{enable}`")
    if info.reason == "CONSUMER_INVALID":
        remedy = f"Check the project id: `gcloud projects describe {named('consumer', project)}`"
        return ListingError(Problem.NO_SUCH_PROJECT, cause, remedy)
    if status == HTTPStatus.TOO_MANY_REQUESTS or info.reason == "RATE_LIMIT_EXCEEDED":
        remedy = "Fleet backs off by itself. If this lasts, raise the quota or the poll interval."
        return ListingError(Problem.QUOTA, cause, remedy, wait)
    if status == HTTPStatus.UNAUTHORIZED:
        return ListingError(Problem.CREDENTIALS, cause, SIGN_IN)
    if status in (400, 404, 501) or info.reason == "LOCATION_POLICY_VIOLATED":
        remedy = f"Check that this exists, and that {api.label} offers it to the project here."
        return ListingError(Problem.NOT_OFFERED, cause, remedy)
    if info.reason == "USER_PROJECT_DENIED":
        remedy = f"Grant `serviceusage.services.use` on quota project {named('consumer', project)}."
        return ListingError(Problem.PERMISSION_DENIED, cause, remedy)
    if status == HTTPStatus.FORBIDDEN:
        missing = named("permission", permission)
        grant = (
            f"gcloud iam roles update fleetViewer --project={project} --add-permissions={missing}"
        )
        remedy = f"Grant {missing} on {project} to Fleet's account, such as with `{grant}`"
        return ListingError(Problem.PERMISSION_DENIED, cause, remedy)
    return ListingError(Problem.UNAVAILABLE, cause, wait=wait)


def _seconds(delay: str) -> float:
    """Retry-After is a number of seconds or a date."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", delay):
        return float(delay)
    try:
        return max(0, (parsedate_to_datetime(delay) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return 0
