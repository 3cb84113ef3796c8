"""What the ORM lacks, written once for both databases."""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models import BigIntegerField, BooleanField, F, Func, Q, Sum
from django.db.models.functions import Cast


def integer_sum(expression: Any) -> Cast:
    """Postgres sums integers into decimals, which are slow to read."""
    return Cast(Sum(expression), BigIntegerField())


def among(column: str, ids: Iterable[int]) -> Q:
    """Like `__in`, for thousands of ids.

    They go as one parameter, which Django need not prepare one by one, and which SQLite's limit
    on parameters does not count.
    """
    return Q(_Among(column, ids))


class _Among(Func):
    output_field = BooleanField()

    def __init__(self, column: str, ids: Iterable[int]) -> None:
        super().__init__(F(column))
        self.ids = list(ids)

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "%(expressions)s IN (SELECT value FROM json_each(%%s))"
        sql, params = self.as_sql(compiler, connection, template=template)
        return sql, [*params, json.dumps(self.ids)]

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        sql, params = self.as_sql(compiler, connection, template="%(expressions)s = ANY(%%s)")
        return sql, [*params, "{" + ",".join(map(str, self.ids)) + "}"]
