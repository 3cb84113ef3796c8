"""How Google writes values in JSON."""

import time
from typing import Any

import msgspec

Json = dict[str, Any]


def encode(resource: Json) -> bytes:
    return msgspec.json.encode(_without_zero_values(resource))


def timestamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def int64(number: int) -> str | None:
    return str(number) if number else None


def packed(type_name: str, fields: Json) -> Json:
    """A protobuf `Any`."""
    return {"@type": f"type.googleapis.com/google.{type_name}", **fields}


def _without_zero_values(value: Any) -> Any:
    # An empty message stays: `startTime: {}` is midnight, while no `startTime` is unknown.
    if isinstance(value, dict):
        return {key: _without_zero_values(v) for key, v in value.items() if v or v == {}}
    if isinstance(value, list):
        return [_without_zero_values(item) for item in value]
    return value
