"""What the replies of all three APIs have in common.

The structs in this package are the allow-list: a field that they do not name is never decoded,
so it cannot reach the database or a recording.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any

import msgspec
from xxhash import xxh3_64_intdigest

from fleet.domain.nodes import NodeFacts, NodeListing
from fleet.domain.operations import OperationState
from fleet.domain.wording import clipped

MAX_TEXT = 2000

# Raise this when the status rules change, so that every node is read again.
_RULES_VERSION = 1
_DIGEST = re.compile(r"sha256:[0-9a-f]{16}")
_SECRET_SETTING = re.compile(r"pass|secret|token|credential|key", re.IGNORECASE)
_CANCELLED = 1

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=500)]
Id = Annotated[str, msgspec.Meta(max_length=500)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Time = Annotated[datetime, msgspec.Meta(tz=True)]


class Message(msgspec.Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class Page(Message, kw_only=True):
    next_page_token: str = ""
    unreachable: tuple[str, ...] = ()


class RpcStatus(Message):
    code: int = 0
    message: str = ""

    @property
    def summary(self) -> str:
        return text(self.message) or (f"Error code {self.code}" if self.code else "")


class Location(Message):
    name: Name


class LocationPage(Page):
    locations: tuple[Location, ...] = ()


def operation_state(done: bool, error: RpcStatus | None) -> OperationState:
    if not done:
        return OperationState.RUNNING
    if error is None or not error.summary:
        return OperationState.SUCCEEDED
    return OperationState.CANCELLED if error.code == _CANCELLED else OperationState.FAILED


def enum_name(value: str | int, names: Sequence[str]) -> str:
    """Protobuf's JSON allows an enum's number in place of its name."""
    if isinstance(value, str):
        return value
    return names[value] if 0 <= value < len(names) else str(value)


def provisioning(model: str) -> str:
    """One spelling for both APIs: reserved, spot, on_demand or flex_start."""
    if model.startswith("RESERVATION"):
        return "reserved"
    return "" if model.endswith("UNSPECIFIED") else model.lower()


def text(value: str) -> str:
    return clipped(value.strip(), MAX_TEXT)


def digest(secret: str) -> str:
    """Enough to tell that a script changed. A digest, as in a recording, stays as it is."""
    if not secret or _DIGEST.fullmatch(secret):
        return secret
    return "sha256:" + hashlib.sha256(secret.encode()).hexdigest()[:16]


def without_secrets(settings: Mapping[str, str]) -> dict[str, str]:
    return {
        key: digest(value) if _SECRET_SETTING.search(f"{key}={value}") else value
        for key, value in settings.items()
    }


def node_listing(
    nodes: Iterable[tuple[str, Any]], unpack: Callable[[bytes], NodeFacts]
) -> NodeListing:
    """Pack and fingerprint named nodes. One that paging showed twice counts as it came last."""
    pack = msgspec.msgpack.Encoder().encode
    by_name = {hash(name): pack(node) for name, node in nodes}
    # The shift makes the fingerprint fit a signed 64-bit column.
    packed = {xxh3_64_intdigest(node, _RULES_VERSION) >> 1: node for node in by_name.values()}
    return NodeListing(packed, unpack)
