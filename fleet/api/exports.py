"""Every row of a list as CSV, NDJSON or XLSX, a batch at a time."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import date
from operator import attrgetter
from typing import Any

import msgspec

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_encoder = msgspec.json.Encoder()

Batches = Iterable[Sequence[Any]]


def column_names(row_type: type) -> list[str]:
    return [field.name for field in fields(row_type)]


def flattened(value: Sequence[Any] | dict[str, Any]) -> str:
    """A list of words is joined by commas, and anything deeper is JSON."""
    if isinstance(value, dict) or (value and not isinstance(value[0], str)):
        return _encoder.encode(value).decode()
    return ",".join(value)


def as_ndjson(batches: Batches) -> Iterator[bytes]:
    return map(_encoder.encode_lines, batches)


def as_csv(row_type: type, batches: Batches) -> Iterator[str]:
    names = column_names(row_type)
    yield ",".join(names) + "\r\n"
    for rows in batches:
        columns = (_csv_column(list(map(attrgetter(name), rows))) for name in names)
        text = io.StringIO()
        csv.writer(text).writerows(zip(*columns, strict=True))
        yield text.getvalue()


def _csv_column(values: list[Any]) -> list[Any]:
    sample = next((value for value in values if value is not None), None)
    if isinstance(sample, date):
        return list(msgspec.to_builtins(values))
    if isinstance(sample, float):
        # msgspec writes numbers several times faster than repr does.
        return _encoder.encode(values).decode()[1:-1].replace("null", "").split(",")
    if isinstance(sample, bool):
        return [None if value is None else "true" if value else "false" for value in values]
    if isinstance(sample, list | tuple | dict):
        values = [None if value is None else flattened(value) for value in values]
    elif not isinstance(sample, str):
        return values
    # A spreadsheet would run text that looks like a formula.
    risky = {value for value in set(values) if value and value.startswith(_FORMULA_STARTS)}
    return [f"'{value}" if value in risky else value for value in values] if risky else values
