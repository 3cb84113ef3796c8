"""Writes for tables that take thousands of rows at a time.

`bulk_create` spends most of its time building model instances and compiling a placeholder for
every value. This sends plain tuples instead.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
from django.db import DEFAULT_DB_ALIAS, connection, connections, models

T = TypeVar("T")
Table = type[models.Model]
Rows = Sequence[Sequence[Any]]

_NEED_ADAPTING = (models.DateTimeField, models.JSONField)
_BATCH = 5000
_WORTH_COPYING = 30


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Slices that fit within the databases' limits on query parameters."""
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def write_rows(
    model: Table, columns: Sequence[str], rows: Rows, *, key: Sequence[str] = (), add: bool = False
) -> None:
    """Insert rows. One whose `key` exists replaces the stored values, or `add`s to them."""
    if not rows:
        return
    columns = tuple(columns)
    target = f"{_table(model)} ({_names(columns)})"
    on_conflict = _on_conflict(model, columns, tuple(key), add=add) if key else ""
    postgres = connection.vendor == "postgresql"
    with connection.wrap_database_errors, connection.cursor() as cursor:
        if postgres and key:
            sql = f"INSERT INTO {target} {_select_from_json(model, columns)} {on_conflict}"
            for batch in batches(rows):
                cursor.execute(sql, [msgspec.json.encode(batch).decode()])
        elif postgres and len(rows) >= _WORTH_COPYING:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in _adapted(model, columns, rows):
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(columns))
            sql = f"INSERT INTO {target} VALUES ({marks}) {on_conflict}"
            cursor.executemany(sql, _adapted(model, columns, rows))


def _table(model: Table) -> str:
    return f'"{model._meta.db_table}"'


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


@cache
def _on_conflict(model: Table, columns: tuple[str, ...], key: tuple[str, ...], *, add: bool) -> str:
    assignment = '"{0}" = {1}."{0}" + excluded."{0}"' if add else '"{0}" = excluded."{0}"'
    updates = (assignment.format(name, _table(model)) for name in columns if name not in key)
    return f"ON CONFLICT ({_names(key)}) DO UPDATE SET {', '.join(updates)}"


@cache
def _select_from_json(model: Table, columns: tuple[str, ...]) -> str:
    """COPY cannot replace rows, and Postgres would plan a statement for each row all over again."""

    def value(position: int, field: Any) -> str:
        if isinstance(field, models.JSONField):
            return f"nullif(r -> {position}, 'null')"
        if isinstance(field, models.BinaryField):
            return f"decode(r ->> {position}, 'base64')"
        return f"(r ->> {position})::{field.cast_db_type(connection)}"

    values = (value(n, model._meta.get_field(name)) for n, name in enumerate(columns))
    return f"SELECT {', '.join(values)} FROM jsonb_array_elements(%s::jsonb) AS r"


def _adapted(model: Table, columns: tuple[str, ...], rows: Rows) -> Rows:
    if not (adapters := _adapters(model, columns)):
        return rows
    database = connections[DEFAULT_DB_ALIAS]
    return [
        [adapters[i](v, database) if i in adapters else v for i, v in enumerate(row)]
        for row in rows
    ]


@cache
def _adapters(model: Table, columns: tuple[str, ...]) -> dict[int, Callable[[Any, Any], Any]]:
    fields = enumerate(map(model._meta.get_field, columns))
    return {n: field.get_db_prep_save for n, field in fields if isinstance(field, _NEED_ADAPTING)}
