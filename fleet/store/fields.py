import json
from typing import Any

import msgspec
from django.db.models import BigIntegerField, Sum
from django.db.models.functions import Cast


class StructEncoder(json.JSONEncoder):
    """Lets a JSONField hold domain values."""

    def default(self, value: Any) -> Any:
        return msgspec.to_builtins(value)


def integer_sum(expression: Any) -> Cast:
    """Postgres sums integers into decimals, which are slow to read."""
    return Cast(Sum(expression), BigIntegerField())
