"""One search across everything that has a name."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from fleet.domain import hostlist
from fleet.domain.names import name_part, natural_key, short_name
from fleet.queries.filters import Filter, Text, contains, id_contains
from fleet.queries.paging import Page, Paging, page_in_order
from fleet.store.models import Cluster, Job, Lustre, Node, Operation

PER_KIND = 6


class SearchFilter(Filter):
    q: Text = ""


@dataclass(slots=True)
class Hit:
    kind: str
    """`hostlist`, `cluster`, `node`, `lustre`, `operation` or `job`."""
    id: int
    name: str
    title: str
    detail: str


def search(matching: SearchFilter, now: datetime, paging: Paging) -> Page[Hit]:
    """The first few of each kind, with exact matches ahead."""
    text = matching.q
    hits = (
        sorted(_hits(text), key=lambda hit: hit.title.lower() != short_name(text).lower())
        if text
        else []
    )
    return page_in_order(hits, paging)


def _hits(text: str) -> Iterator[Hit]:
    if hostlist.is_hostlist(text):
        yield Hit("hostlist", 0, text, f"{len(hostlist.expand(text)):,} nodes", text)
        return
    word = short_name(text.rstrip("/")).lower()
    clusters = Cluster.objects.filter(contains(word, "name"), ended_at=None).order_by("name")
    for pk, name in _by_id_part(clusters, word):
        yield Hit("cluster", pk, name, short_name(name), name_part(name, "projects"))
    present = Node.objects.filter(left=None).values_list("pk", "name", "cluster__name")
    exact = present.filter(Q(sort_key=natural_key(word)) | Q(vm=word))
    partial = present.filter(contains(word, "name", "vm", "instance_id", "host"))
    nodes = exact[:PER_KIND] or partial[:PER_KIND]
    for pk, name, cluster in sorted(nodes, key=lambda node: natural_key(node[1])):
        yield Hit("node", pk, name, name, short_name(cluster))
    instances = Lustre.objects.filter(contains(word, "name"), gone_at=None).order_by("name")
    for pk, name in _by_id_part(instances, word):
        yield Hit("lustre", pk, name, short_name(name), name_part(name, "projects"))
    operations = Operation.objects.filter(
        id_contains(word, "name") | Q(target__iendswith=f"/{word}")
    )
    for each in operations.order_by("-created_at").defer("steps")[:PER_KIND]:
        title = f"{each.verb.capitalize()} {short_name(each.target)}".strip()
        yield Hit("operation", each.pk, each.name, title, f"{each.state}, {each.created_at:%d %b}")
    jobs = Job.objects.filter(contains(word, "display_name") | Q(name__endswith=f"/{word}"))
    for pk, name, title, state in jobs.order_by("-pk").values_list(
        "pk", "name", "display_name", "state"
    )[:PER_KIND]:
        yield Hit("job", pk, name, title or short_name(name), state)


def _by_id_part(rows: QuerySet[Any], word: str) -> list[tuple[int, str]]:
    """Every full name holds words such as "locations", so only its last part counts."""
    matches = [row for row in rows.values_list("pk", "name") if word in short_name(row[1]).lower()]
    return sorted(matches, key=lambda row: len(short_name(row[1])))[:PER_KIND]


def locate(name: str) -> tuple[str, int] | None:
    """The kind and the id of an operation or a Lustre instance, given its full name."""
    for kind, model in (("operation", Operation), ("lustre", Lustre)):
        if row := model._default_manager.filter(name=name).first():
            return kind, row.pk
    return None
