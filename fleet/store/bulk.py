"""Writes for tables that take thousands of rows at a time.

`bulk_create` spends most of its time building model instances and compiling a placeholder for
every value. This sends plain tuples instead.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from django.db import connection, models

T = TypeVar("T")

_NEED_ADAPTING = (models.DateTimeField, models.JSONField)
_BATCH = 5000
_WORTH_COPYING = 30


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Slices that fit within the databases' limits on query parameters."""
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def write_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    *,
    key: Sequence[str] = (),
    add: bool = False,
) -> None:
    """Insert rows. One whose `key` exists replaces the stored values, or `add`s to them."""
    if not rows:
        return
    quote = connection.ops.quote_name
    table, names = quote(model._meta.db_table), ", ".join(map(quote, columns))
    rows = _adapted(model, columns, rows)
    if not key and len(rows) >= _WORTH_COPYING and connection.vendor == "postgresql":
        _copy(f"COPY {table} ({names}) FROM STDIN", rows)
        return
    sql = f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(columns))})"
    if key:
        assignment = "{0} = {1}.{0} + excluded.{0}" if add else "{0} = excluded.{0}"
        updates = (assignment.format(quote(name), table) for name in columns if name not in key)
        sql += f" ON CONFLICT ({', '.join(map(quote, key))}) DO UPDATE SET {', '.join(updates)}"
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)


def _copy(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(sql) as copy:
        for row in rows:
            copy.write_row(row)


def _adapted(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> Sequence[Sequence[Any]]:
    fields = [model._meta.get_field(name) for name in columns]
    adapters = {
        position: partial(field.get_db_prep_save, connection=connection)
        for position, field in enumerate(fields)
        if isinstance(field, _NEED_ADAPTING)
    }
    if not adapters:
        return rows
    return [[adapters[i](v) if i in adapters else v for i, v in enumerate(row)] for row in rows]
