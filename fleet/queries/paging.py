"""Cursor paging. A cursor is the last row's sort key, so other rows may come and go meanwhile."""

import base64
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from tempfile import TemporaryFile
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone

from fleet.domain.errors import UserError
from fleet.queries.filters import Filter
from fleet.store.snapshot import in_snapshot, snapshot

RowT = TypeVar("RowT")
OtherT = TypeVar("OtherT")
FilterT = TypeVar("FilterT", bound=Filter)

EXPORT_BATCH = 5000

_KEY_TYPES: dict[str, Any] = {
    "BinaryField": bytes,
    "DateTimeField": Annotated[datetime, msgspec.Meta(tz=True)],
    "TextField": Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")],
}
_INTEGER = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
_BAD_CURSOR = "Bad value for `cursor`: use the `next` link as it was given."


@dataclass(frozen=True)
class Paging:
    limit: int = 100
    cursor: str = ""


@dataclass(frozen=True)
class Page(Generic[RowT]):
    rows: list[RowT]
    next: str | None = None

    def map(self, convert: Callable[[RowT], OtherT]) -> "Page[OtherT]":
        return Page([convert(row) for row in self.rows], self.next)


Lister = Callable[[FilterT, datetime, Paging], Page[RowT]]


def page_of_query(
    rows: QuerySet[Any, Any],
    order: Sequence[str],
    paging: Paging,
    key: Callable[[Any], Sequence[Any]] | None = None,
) -> Page[Any]:
    """`order` must end in a unique column. `key` reads its values from rows that are not models."""
    columns = [name.lstrip("-") for name in order]
    if paging.cursor:
        fields = (rows.query.chain().resolve_ref(column).output_field for column in columns)
        types = [_KEY_TYPES.get(field.get_internal_type(), _INTEGER) for field in fields]
        rows = rows.filter(_after(order, _decode(paging.cursor, types)))
    found = list(rows.order_by(*order)[: paging.limit + 1])
    return _cut(found, paging, key or (lambda row: [attrgetter(name)(row) for name in columns]))


def page_of_rows(
    rows: Iterable[RowT], key: Callable[[RowT], tuple[Any, ...]], paging: Paging
) -> Page[RowT]:
    """For lists that are worked out in memory. `key` must be unique."""
    ordered = sorted(rows, key=key)
    if paging.cursor and ordered:
        last = _decode(paging.cursor, [type(value) for value in key(ordered[0])])
        ordered = [row for row in ordered if key(row) > last]
    return _cut(ordered, paging, key)


def page_in_order(rows: Iterable[RowT], paging: Paging) -> Page[RowT]:
    """For short lists whose rows have no key but their place."""
    return page_of_rows(enumerate(rows), lambda pair: pair[:1], paging).map(lambda pair: pair[1])


def every_page(
    lister: Lister[FilterT, RowT], matching: FilterT, now: datetime
) -> Iterator[list[RowT]]:
    pages = _pages(lister, matching, now)
    return _read_ahead(pages) if matching.is_reordered_by_polls else pages


def every_row(lister: Lister[FilterT, RowT], matching: FilterT, now: datetime) -> list[RowT]:
    return [row for rows in every_page(lister, matching, now) for row in rows]


def _pages(lister: Lister[FilterT, RowT], matching: FilterT, now: datetime) -> Iterator[list[RowT]]:
    cursor: str | None = ""
    lag, matching = timezone.now() - now, matching.pinned(now)
    while cursor is not None:
        with snapshot():
            page = lister(matching, now, Paging(EXPORT_BATCH, cursor))
        yield page.rows
        cursor = page.next
        # The next page may see newer polls, which would not look fresh if time stood still.
        if not in_snapshot():
            now = timezone.now() - lag


def _read_ahead(pages: Iterator[list[RowT]]) -> Iterator[list[RowT]]:
    """Pages from one snapshot, by way of a file so that a slow reader does not hold it open."""
    with TemporaryFile() as file:
        with snapshot():
            sizes = [file.write(pickle.dumps(rows)) for rows in pages]
        file.seek(0)
        for size in sizes:
            yield pickle.loads(file.read(size))


def _cut(rows: list[RowT], paging: Paging, key: Callable[[RowT], Sequence[Any]]) -> Page[RowT]:
    if len(rows) <= paging.limit:
        return Page(rows)
    cursor = base64.urlsafe_b64encode(msgspec.msgpack.encode(key(rows[paging.limit - 1])))
    return Page(rows[: paging.limit], cursor.decode().rstrip("="))


def _decode(cursor: str, types: Sequence[Any]) -> tuple[Any, ...]:
    shape: Any = tuple.__class_getitem__(tuple(types))
    try:
        key: tuple[Any, ...] = msgspec.msgpack.decode(
            base64.urlsafe_b64decode(cursor + "=="), type=shape
        )
    except (ValueError, msgspec.DecodeError):
        raise UserError(_BAD_CURSOR) from None
    return key


def _after(order: Sequence[str], values: Sequence[Any]) -> Q:
    (name, *names), (value, *rest) = order, values
    column, beyond = name.lstrip("-"), "lt" if name.startswith("-") else "gt"
    past = Q(**{f"{column}__{beyond}": value})
    # Written with a bound on the first column alone, which an index can seek to.
    return Q(**{f"{column}__{beyond}e": value}) & (past | _after(names, rest)) if names else past
