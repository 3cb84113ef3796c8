from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection

# atomic() would take SQLite's write lock, and would let Postgres show later commits.
_BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}
_active = ContextVar("snapshot", default=False)


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads see one moment, so that a poll that commits between two cannot be counted twice."""
    if connection.in_atomic_block or _active.get():
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(_BEGIN[connection.vendor])
        _active.set(True)
        try:
            yield
        finally:
            _active.set(False)
            cursor.execute("ROLLBACK")
