"""Plain statements, for the busy tables and for what every poll repeats.

The ORM takes several times longer to build a simple statement than the database takes to run it,
and longer still to build a model instance and a placeholder for every value.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
from django.db import DEFAULT_DB_ALIAS, connection, connections, models

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=models.Model)
Table = type[models.Model]
Rows = Sequence[Sequence[Any]]

NOT_NULL = object()
"""In a `where`, which also takes a value, a list of values or None."""

_NEED_ADAPTING = (models.DateTimeField, models.JSONField, models.UUIDField)
_BATCH = 5000
_WORTH_COPYING = 30


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Slices that fit within the databases' limits on query parameters."""
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def read_rows(model: Table, columns: tuple[str, ...], **where: object) -> list[tuple[Any, ...]]:
    """Only for columns that need no converting: numbers, text and bytes."""
    condition, values = _condition(model, where)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {_names(columns)} FROM {_table(model)} WHERE {condition}", values)
        return list(cursor.fetchall())


def read_objects(model: type[ModelT], **where: object) -> list[ModelT]:
    """In the order in which they were created."""
    condition, values = _condition(model, where)
    sql = f"SELECT * FROM {_table(model)} WHERE {condition} ORDER BY id"
    return list(model._default_manager.raw(sql, values))


def update_rows(model: Table, changes: Mapping[str, object], **where: object) -> int:
    """Returns how many rows matched."""
    assignments = ", ".join(f'"{name}" = %s' for name in changes)
    [new] = _adapted(model, tuple(changes), [tuple(changes.values())])
    condition, values = _condition(model, where)
    sql = f"UPDATE {_table(model)} SET {assignments} WHERE {condition}"
    with connection.cursor() as cursor:
        cursor.execute(sql, [*new, *values])
        return int(cursor.rowcount)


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
            sql = f"INSERT INTO {target} VALUES ({_marks(columns)}) {on_conflict}"
            cursor.executemany(sql, _adapted(model, columns, rows))


def _table(model: Table) -> str:
    return f'"{model._meta.db_table}"'


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _marks(values: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(values))


def _condition(model: Table, where: Mapping[str, object]) -> tuple[str, list[Any]]:
    terms, values = [], []
    for name, wanted in where.items():
        if wanted is None:
            terms.append(f'"{name}" IS NULL')
        elif wanted is NOT_NULL:
            terms.append(f'"{name}" IS NOT NULL')
        else:
            options = wanted if isinstance(wanted, list) else [wanted]
            terms.append(f'"{name}" IN ({_marks(options)})')
            values += [each for [each] in _adapted(model, (name,), list(zip(options)))]
    return " AND ".join(terms), values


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
