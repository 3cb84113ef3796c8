import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec

from fleet.domain.feeds import Api
from fleet.domain.names import name_part
from fleet.gcp.wire import LocationPage, Page

ReplyT = TypeVar("ReplyT", bound=msgspec.Struct)
ValueT = TypeVar("ValueT")

_VERSIONS = {Api.DIRECTOR: "v1beta", Api.VERTEX: "v1beta1", Api.LUSTRE: "v1"}
_ESCAPED_NUL = re.compile(rb"(\\\\)|\\u0000")


@dataclass(frozen=True)
class Method(Generic[ReplyT, ValueT]):
    """One GET method of Google's: where it is, what it returns, and how to read that."""

    api: Api
    path: str
    """With `*` for each id, such as projects/*/locations/*/clusters."""
    permission: str
    reply: type[ReplyT]
    read: Callable[[Iterable[ReplyT], str], ValueT]
    """Turns the pages listed under a parent into domain values."""

    @property
    def version(self) -> str:
        return _VERSIONS[self.api]

    @property
    def collection(self) -> str:
        """What follows the parent in the URL: nothing, for a method that gets one resource."""
        return self.path.rpartition("*")[2]

    def host(self, parent: str) -> str:
        region = name_part(parent, "locations")
        regional = self.api is Api.VERTEX and region
        return f"{region}-{self.api.service}" if regional else self.api.service

    def url(self, parent: str) -> str:
        return f"https://{self.host(parent)}/{self.version}/{parent}{self.collection}"

    def parent_in(self, url: str) -> str | None:
        """The parent for which `url` calls this method, if it does."""
        parent = self.path.removesuffix(self.collection).replace("*", r"[\w.:-]{1,100}")
        pattern = rf"https://([\w-]+-)?{self.api.service}/\w+/({parent}){self.collection}/?(\?.*)?"
        match = re.fullmatch(pattern, url.strip())
        return match[2] if match else None

    def decode(self, body: bytes) -> ReplyT:
        """Raises msgspec.DecodeError for anything but the reply that this method promises."""
        # Postgres cannot store NUL. Bytes are searched for one backslash far faster than for more.
        if b"\\" in body:
            body = _ESCAPED_NUL.sub(lambda match: match[1] or rb"\ufffd", body)
        try:
            reply: ReplyT = _decoder(self.reply).decode(body)
        except msgspec.ValidationError:
            # Protobuf's JSON allows null for a field that is not set, though Google leaves it out.
            document = _without_nulls(msgspec.json.decode(body))
            reply = _decoder(self.reply).decode(msgspec.json.encode(document))
        if isinstance(reply, Page) and reply == self.reply():
            _require_empty(msgspec.json.decode(body), self.collection.strip("/"))
        return reply


@cache
def _decoder(reply: type) -> msgspec.json.Decoder[Any]:
    # Not strict, because Google writes 64-bit integers as strings.
    return msgspec.json.Decoder(reply, strict=False)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _require_empty(document: dict[str, Any], key: str) -> None:
    """Some other JSON document must not pass for an empty listing, which would prove absence."""
    strangers = [name for name, value in document.items() if value]
    if "error" in strangers or (strangers and key not in document):
        raise msgspec.ValidationError(f"Expected a listing, got `{strangers[0]}`")


def _read_locations(pages: Iterable[LocationPage], parent: str) -> list[str]:
    return [location.name for page in pages for location in page.locations]


def locations_method(api: Api) -> Method[LocationPage, list[str]]:
    return Method(
        api, "projects/*/locations", f"{api}.locations.list", LocationPage, _read_locations
    )
