from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from django.urls import reverse

from fleet.queries.filters import Filter

_path = cache(reverse)


def link(view: str, matching: Filter | None = None, **changes: Any) -> str:
    """A page's address with a filter, and changes to it. Empty values are left out."""
    given = (
        matching.model_dump(mode="json", by_alias=True, exclude_defaults=True) if matching else {}
    )
    return with_query(_path(view), given | changes)


def cluster_link(name: str, **query: Any) -> str:
    """A cluster's page is at its resource name."""
    return with_query(f"/{quote(name.strip('/'))}", query)


def node_link(pk: int, at: datetime | None = None) -> str:
    return with_query(f"{_path('nodes')}/{pk}", {"at": at})


def with_query(path: str, query: dict[str, Any]) -> str:
    given = {key.rstrip("_"): _text(value) for key, value in query.items() if value}
    return f"{path}?{urlencode(given, safe='/:,')}" if given else path


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return ",".join(value) if isinstance(value, list | tuple) else str(value)
