from collections.abc import Mapping
from typing import Protocol

from fleet.domain.names import short_name

EACH_NODESET = "*"


class Scope(Protocol):
    """What a rule, a silence or a maintenance window applies to. An empty field narrows nothing."""

    project: str
    cluster: str
    label: str
    nodeset: str


def has_label(labels: Mapping[str, str], wanted: str) -> bool:
    # Google's console shows a label as "key: value".
    key, equals, value = (part.strip() for part in wanted.lower().replace(":", "=").partition("="))
    return not wanted or (key in labels and (not equals or labels[key] == value))


def covers(scope: Scope, project: str, cluster: str, labels: Mapping[str, str]) -> bool:
    return (
        scope.project in ("", project)
        and scope.cluster in ("", cluster, short_name(cluster))
        and has_label(labels, scope.label)
    )


def covers_nodeset(scope: Scope, nodeset: str) -> bool:
    return scope.nodeset in ("", EACH_NODESET, nodeset)


def describe(scope: Scope) -> str:
    parts = {
        "project": scope.project,
        "cluster": short_name(scope.cluster),
        "label": scope.label,
        "node set": scope.nodeset,
    }
    return ", ".join(f"{name} {value}" for name, value in parts.items() if value) or "everything"
