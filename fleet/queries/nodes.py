"""Nodes as they are now, or as they were at a past moment."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import (
    Case,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from pydantic import BeforeValidator, Field

from fleet.domain import hostlist, reasons
from fleet.domain.names import natural_key
from fleet.domain.status import OUT, WORKING, Cause, Status, likely_cause
from fleet.domain.time import from_ms, to_ms
from fleet.queries.filters import AnyCase, Moment, Several, Text, contains, split_words
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.queries.selection import UNSET, GroupFilter, Selection, select
from fleet.store.expressions import among
from fleet.store.models import Gap, Node, Outage, Span

_ALIASES = {"out": OUT, "working": WORKING}
_ORDERS = {
    "name": ("sort_key", "id"),
    "since": ("shown_since", "id"),
    "status": ("shown_status", "sort_key", "id"),
}


def _statuses(value: object) -> object:
    return [status for word in split_words(value) for status in _ALIASES.get(word, [word])]


class NodeFilter(GroupFilter):
    status: Annotated[tuple[Status, ...], BeforeValidator(_statuses)] = Field(
        (), description="Statuses, separated by commas. `out` and `working` name several."
    )
    state: Annotated[tuple[Text, ...], Several] = Field(
        (), description="Google's own lifecycle states, such as ACTIVE."
    )
    reason: Text = Field("", description="The whole reason. `#` stands for any number.")
    sub_block: Text = ""
    q: Text = Field("", description="Part of a name, VM, reason or flag; or a Slurm hostlist.")
    at: Moment | None = Field(None, description="Show the nodes as they were at this moment.")
    sort: Annotated[Literal["name", "-name", "since", "-since", "status", "-status"], AnyCase] = (
        "name"
    )

    def model_post_init(self, context: object) -> None:
        if self.at and self.state:
            raise ValueError("`state` cannot be used with `at`: history keeps only statuses.")

    @property
    def is_reordered_by_polls(self) -> bool:
        return self.sort.lstrip("-") != "name"


@dataclass(slots=True)
class NodeRow:
    id: int
    name: str
    cluster: str
    nodeset: str
    partitions: list[str]
    zone: str
    machine_type: str
    provisioning: str
    gpus: float
    status: Status
    last_status: Status
    reason: str
    cause: Cause | None
    since: datetime
    stale: bool
    state: str
    vm_state: str
    flags: list[str]
    instance: str
    sub_block: str
    host: str


_COLUMNS = (
    *("sort_key", "id", "name", "shown_group", "shown_status", "held_status", "held_reason"),
    *("shown_since", "state", "vm_state", "flags", "instance", "sub_block", "host"),
)


def matching_nodes(matching: NodeFilter, selection: Selection, blind: set[int]) -> QuerySet[Any]:
    """The nodes of the `blind` clusters are shown as unknown, whatever status they hold."""
    nodes: QuerySet[Any] = held_at(matching.at).filter(selection.holds("shown_group"))
    blind = {pk for pk in blind if matching.at or selection.clusters[pk].counts}
    nodes = nodes.annotate(**_shown(blind, matching.at))
    if matching.status:
        wanted = Q(held_status__in=matching.status)
        unseen = Q(cluster__in=blind)
        nodes = nodes.filter(
            wanted | unseen if Status.UNKNOWN in matching.status else wanted & ~unseen
        )
    if matching.at and matching.status and set(matching.status) <= set(OUT):
        # The same nodes, but found without looking into the past of every other.
        time = to_ms(matching.at)
        outages = Outage.objects.filter(cluster__in=selection.clusters, start__lte=time).exclude(
            end__lte=time
        )
        nodes = nodes.filter(pk__in=outages.values("node"))
    if matching.state:
        nodes = nodes.filter(state__in=["" if s == UNSET else s.upper() for s in matching.state])
    if matching.sub_block:
        nodes = nodes.filter(sub_block__iexact=matching.sub_block)
    return nodes.filter(_giving(matching.reason), _search(matching.q, matching.at))


def list_nodes(matching: NodeFilter, now: datetime, paging: Paging) -> Page[NodeRow]:
    return page_of_nodes(matching, select(matching, now), paging)


def page_of_nodes(
    matching: NodeFilter, selection: Selection, paging: Paging, *, only: int | None = None
) -> Page[NodeRow]:
    blind = selection.blind_at(matching.at)
    nodes = matching_nodes(matching, selection, blind)
    nodes = nodes.filter(pk=only) if only else nodes
    columns = _ORDERS[matching.sort.lstrip("-")]
    order = [f"-{name}" for name in columns] if matching.sort.startswith("-") else columns
    positions = [_COLUMNS.index(name) for name in columns]
    page = page_of_query(
        nodes.values_list(*_COLUMNS), order, paging, lambda row: [row[i] for i in positions]
    )
    shared = {
        pk: (
            *(selection.cluster_of(pk).name, group.nodeset, group.partitions, group.zone),
            *(group.machine_type, group.provisioning, plain_number(group.gpus)),
        )
        for pk, group in selection.groups.items()
    }
    stale = {pk for pk, group in selection.groups.items() if group.cluster_id in blind}

    def row(values: tuple[Any, ...]) -> NodeRow:
        _, pk, name, group, status, held, reason, since, state, vm_state, flags, *machine = values
        if matching.at:
            state, vm_state, flags, machine = "", "", "", ["", "", ""]
        cause = likely_cause(reason) if held in OUT else None
        fields: tuple[Any, ...] = (
            *(pk, name, *shared[group], status, held, reason, cause, from_ms(since)),
            *(group in stale, state, vm_state, flags.split("+") if flags else [], *machine),
        )
        return NodeRow(*fields)

    return page.map(row)


def node_hostlist(matching: NodeFilter, now: datetime) -> str:
    selection = select(matching, now)
    nodes = matching_nodes(matching, selection, selection.blind_at(matching.at))
    return hostlist.fold(nodes.values_list("name", flat=True))


def plain_number(value: float) -> float:
    return int(value) if value == int(value) else value


def held_at(moment: datetime | None) -> QuerySet[Any]:
    """Nodes with the status, reason and group of the span that holds `moment`, or the open one."""
    names = {
        "held_status": "status",
        "held_reason": "reason",
        "held_since": "since",
        "shown_group": "group_id",
    }
    if moment is None:
        return Node.objects.filter(left=None).annotate(
            **{key: F(name) for key, name in names.items()}
        )
    time = to_ms(moment)
    later = Span.objects.filter(node=OuterRef("pk"), end__gt=time).order_by("end").values("end")
    return (
        Node.objects.annotate(
            span=FilteredRelation("spans", condition=Q(spans__end=Subquery(later[:1])))
        )
        .filter(Q(span__start__lte=time) | Q(start__lte=time, left=None))
        .annotate(**{key: Coalesce(f"span__{name}", name) for key, name in names.items()})
    )


def _shown(blind: set[int], moment: datetime | None) -> dict[str, Any]:
    if not blind:
        return {"shown_status": F("held_status"), "shown_since": F("held_since")}
    last_listing: Any = F("cluster__history_end")
    if moment:
        time = to_ms(moment)
        gap = Gap.objects.filter(cluster=OuterRef("cluster"), start__lt=time, end__gt=time)
        last_listing = Coalesce(Subquery(gap.values("start")[:1]), last_listing)
    unseen = among("cluster", blind)
    return {
        "shown_status": Case(
            When(unseen, then=Value(Status.UNKNOWN.value)),
            default=F("held_status"),
            output_field=TextField(),
        ),
        "shown_since": Case(When(unseen, then=last_listing), default=F("held_since")),
    }


def _giving(reason: str) -> Q:
    if reasons.MASK in reason:
        return Q(held_reason__iregex=reasons.pattern(reason))
    return Q(held_reason__iexact="" if reason == UNSET else reason) if reason else Q()


def _search(text: str, moment: datetime | None) -> Q:
    if not text:
        return Q()
    if hostlist.is_hostlist(text):
        names = hostlist.expand(text.lower())
        return Q(sort_key__in={natural_key(name) for name in names}, name__in=names)
    # History keeps no flags, and today's say nothing of the past.
    return contains(text, "name", "vm", "held_reason", *([] if moment else ["flags"]))
