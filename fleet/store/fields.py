import json
from typing import Any

import msgspec


class StructEncoder(json.JSONEncoder):
    """Lets a JSONField hold domain values."""

    def default(self, value: Any) -> Any:
        return msgspec.to_builtins(value)
