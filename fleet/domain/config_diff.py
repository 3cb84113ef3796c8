"""A readable difference between two versions of a cluster's configuration."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_LABELS = {
    "nodesets": "node set",
    "partitions": "partition",
    "labels": "label",
    "settings": "setting",
}


@dataclass(frozen=True, slots=True)
class Difference:
    path: str
    change: str
    """`added`, `removed` or `changed`."""
    before: str | None
    after: str | None
    """Both are empty for a script, of which only a digest is kept."""


def differences(before: Any, after: Any, path: tuple[str, ...] = ()) -> Iterator[Difference]:
    """Configurations are stored keyed and sorted, so a list that was only reordered is the same."""
    if _blank(before) and _blank(after):
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before.keys() | after.keys()):
            yield from differences(before.get(key), after.get(key), (*path, key))
    elif before != after:
        change = "added" if _blank(before) else "removed" if _blank(after) else "changed"
        hidden = "sha256:" in str([before, after]) and not isinstance(before or after, dict)
        values = (None, None) if hidden else (_text(before), _text(after))
        yield Difference(_title(path), change, *values)


def _blank(value: Any) -> bool:
    return value is None or value in ("", [], {})


def _title(path: tuple[str, ...]) -> str:
    words, names_next = [], False
    for part in path:
        words.append(part if names_next else _LABELS.get(part, part.replace("_", " ")))
        names_next = not names_next and part in (*_LABELS, "networks")
    return " › ".join(words)


def _text(value: Any) -> str | None:
    if isinstance(value, dict):
        shown = {k: v for k, v in value.items() if not _blank(v) and "sha256:" not in str(v)}
        return ", ".join(f"{key.replace('_', ' ')} {_text(each)}" for key, each in shown.items())
    if isinstance(value, list):
        return ", ".join(map(str, value)) or None
    return None if _blank(value) else str(value)
