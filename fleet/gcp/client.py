import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from time import monotonic, sleep
from typing import Any

import msgspec
from googleapiclient.discovery import build_from_document
from googleapiclient.errors import HttpError
from googleapiclient.model import RawModel

from fleet.domain.feeds import Problem
from fleet.domain.names import name_part
from fleet.gcp.failures import ListingError, refusal
from fleet.gcp.methods import Method, ReplyT
from fleet.gcp.transport import Transport
from fleet.gcp.wire import Page

PAGE_SIZE = 1000
ATTEMPTS = 3
LONGEST_PAUSE_SECONDS = 10
POLL_SECONDS = 180


class Client:
    """Makes the requests of one poll, all within one deadline."""

    def __init__(self, endpoint: str) -> None:
        """An `endpoint` stands in for Google, and gets no credentials."""
        self._endpoint = endpoint
        self._deadline = monotonic() + POLL_SECONDS

    def pages(
        self, method: Method[ReplyT, Any], parent: str, *, most: int | None = None, **query: str
    ) -> Iterator[ReplyT]:
        """Every page of a listing, or the first `most`. Raises ListingError if any is amiss."""
        tokens = set()
        while True:
            reply = self._reply(method, parent, query)
            if isinstance(reply, Page) and reply.unreachable:
                cause = f"The listing is partial: Google could not reach {reply.unreachable[0]}."
                raise ListingError(Problem.PARTIAL, cause)
            yield reply
            if not isinstance(reply, Page) or not reply.next_page_token:
                return
            if reply.next_page_token in tokens:
                raise ListingError(Problem.MALFORMED, "The listing loops: a page token repeats.")
            tokens.add(reply.next_page_token)
            if len(tokens) == most:
                return
            query["pageToken"] = reply.next_page_token

    def _reply(self, method: Method[ReplyT, Any], parent: str, query: dict[str, str]) -> ReplyT:
        for attempt in count(1):
            if monotonic() > self._deadline:
                break
            try:
                return method.decode(self._get(method, parent, query))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise ListingError(Problem.MALFORMED, f"The reply is malformed: {error}") from error
            except ListingError as error:
                asked = error.failure.retry_after
                # Quota is counted by the minute, so without a time from Google the feed backs off.
                passing = asked or error.failure.problem is Problem.UNAVAILABLE
                if not passing or attempt == ATTEMPTS or asked > LONGEST_PAUSE_SECONDS:
                    raise
                sleep(asked or random.uniform(0.25, 0.5) * 2**attempt)
        raise ListingError(Problem.TIMEOUT, f"The listing took longer than {POLL_SECONDS} s.")

    def _get(self, method: Method[Any, Any], parent: str, query: dict[str, str]) -> bytes:
        service = _service(self._endpoint, method.host(parent), method)
        size = {"pageSize": PAGE_SIZE} if method.collection else {}
        try:
            body: bytes = service.get(parent=parent, prettyPrint=False, **size, **query).execute()
        except HttpError as error:
            project = name_part(parent, "projects")
            refused = refusal(error.resp, error.content, method.api, method.permission, project)
            refused.status = error.resp.status
            raise refused from None
        return body


class _Undecoded(RawModel):  # type: ignore[misc]
    """The stock model returns a reply that is not JSON as a string, which would read as empty."""

    accept = "application/json"
    no_content_response = b""


@lru_cache(maxsize=512)
def _service(endpoint: str, host: str, method: Method[Any, Any]) -> Any:
    """A service built from a discovery document that holds this one GET method."""
    types = {"pageSize": "integer", "pageToken": "string", "filter": "string"}
    parameters = {name: {"type": kind, "location": "query"} for name, kind in types.items()}
    document = {
        "name": method.api.value,
        "version": method.version,
        "rootUrl": f"{endpoint}/{host}/" if endpoint else f"https://{host}/",
        "servicePath": "",
        "parameters": {"prettyPrint": {"type": "boolean", "location": "query"}},
        "schemas": {"Reply": {"id": "Reply", "type": "object"}},
        "methods": {
            "get": {
                "id": method.permission,
                "httpMethod": "GET",
                "path": f"{method.version}/{{+parent}}{method.collection}",
                "parameters": {
                    "parent": {"type": "string", "location": "path", "required": True},
                    **parameters,
                },
                "response": {"$ref": "Reply"},
            }
        },
    }
    return build_from_document(document, http=Transport(signed_in=not endpoint), model=_Undecoded())
