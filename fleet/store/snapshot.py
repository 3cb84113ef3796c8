from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection

# By default Postgres plans for spinning disks, and reads every span rather than a twentieth of them
# by index. It also compiles large queries, which takes longer than it saves on these.
_PLANNER = "SET LOCAL random_page_cost = 1.1; SET LOCAL jit = off"
# atomic() would take SQLite's write lock, and would let Postgres show later commits.
_BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_PLANNER}",
}
_active = ContextVar("snapshot", default=False)


def in_snapshot() -> bool:
    return _active.get()


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads see one moment, so that a poll that commits between two cannot be counted twice."""
    if connection.in_atomic_block or in_snapshot():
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
