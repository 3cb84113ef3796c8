from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator

from fleet.domain.feeds import FeedKind
from fleet.domain.names import name_part
from fleet.domain.operations import OperationState
from fleet.queries.filters import ProjectFilter, Several, Text, Window, Word, is_named
from fleet.queries.lookups import copied, found
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.queries.sources import Freshness, feed_freshness
from fleet.store.models import Export, Lustre

ACTIVE = "active"
DELETED = "deleted"
_STATES = (
    ACTIVE,
    "creating",
    "deleting",
    "upgrading",
    "repairing",
    "stopped",
    "updating",
    "suspended",
)


def _state(state: str) -> str:
    if state not in _STATES and not Lustre.objects.filter(state=state).exists():
        raise ValueError(f"use one of {', '.join(_STATES)}")
    return state


class LustreFilter(ProjectFilter):
    state: Annotated[tuple[Annotated[Word, AfterValidator(_state)], ...], Several] = ()


class ExportFilter(ProjectFilter, Window):
    lustre: Text = ""
    state: Annotated[tuple[OperationState, ...], Several] = ()


@dataclass(slots=True)
class LustreRow:
    id: int
    name: str
    project: str
    location: str
    state: str
    state_reason: str
    description: str
    filesystem: str
    address: str
    network: str
    capacity_gib: int
    throughput_mbps: int
    labels: dict[str, str]
    maintenance_start: datetime | None
    maintenance_end: datetime | None
    observed_at: datetime | None
    stale: bool


@dataclass(slots=True)
class ExportRow:
    name: str
    lustre: str
    state: OperationState
    started_at: datetime
    ended_at: datetime | None
    path: str
    destination: str
    bytes_copied: int
    objects_copied: int
    objects_skipped: int
    objects_failed: int
    error: str


def list_lustre(matching: LustreFilter, now: datetime, paging: Paging) -> Page[LustreRow]:
    instances = Lustre.objects.filter(matching.place(), gone_at=None, source__removed_at=None)
    if matching.state:
        instances = instances.filter(state__in=matching.state)
    page = page_of_query(instances, ["name"], paging)
    return Page(_rows(page.rows, now), page.next)


def get_lustre(pk: int, now: datetime) -> LustreRow:
    return _rows([found(Lustre.objects.filter(pk=pk), "Lustre instance")], now)[0]


def list_exports(matching: ExportFilter, now: datetime, paging: Paging) -> Page[ExportRow]:
    exports = Export.objects.filter(
        matching.place(), matching.within("started_at"), is_named("lustre", matching.lustre)
    )
    if matching.state:
        exports = exports.filter(state__in=matching.state)
    page = page_of_query(exports, ["-started_at", "-id"], paging)
    return page.map(lambda export: copied(ExportRow, export))


def _rows(instances: list[Lustre], now: datetime) -> list[LustreRow]:
    kind = FeedKind.LUSTRE_INSTANCES
    feeds = feed_freshness([kind], {each.source_id for each in instances}, now)
    return [
        LustreRow(
            each.pk,
            each.name,
            name_part(each.name, "projects"),
            each.location,
            DELETED if each.gone_at else each.state,
            each.state_reason,
            each.description,
            each.filesystem,
            each.address,
            each.network,
            each.capacity_gib,
            each.throughput_per_tib * each.capacity_gib // 1024,
            each.labels,
            each.maintenance_start,
            each.maintenance_end,
            *feeds.get(
                (kind, each.source_id, "-"),
                feeds.get((kind, each.source_id, each.location), Freshness()),
            ),
        )
        for each in instances
    ]
