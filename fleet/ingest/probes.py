"""Tries each of Google's methods once, writing nothing, to see what Google allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fleet.domain.feeds import Failure, FeedKind
from fleet.domain.names import in_project
from fleet.gcp.failures import ListingError
from fleet.gcp.methods import Method
from fleet.gcp.vertex import jobs
from fleet.ingest.kinds import KINDS
from fleet.ingest.polling import google_client
from fleet.store.models import Source

_USUAL_REGION = "us-central1"
_FIRST_OF = {
    FeedKind.DIRECTOR_NODES: FeedKind.DIRECTOR_CLUSTERS,
    FeedKind.TRAINING_NODES: FeedKind.TRAINING_CLUSTERS,
}


@dataclass(frozen=True)
class Probe:
    permission: str
    tried: bool
    failure: Failure | None = None
    worked_before: bool = False


def permissions() -> list[str]:
    return sorted({*(kind.method.permission for kind in KINDS.values()), jobs.GET.permission})


def probe(source: Source) -> Iterator[Probe]:
    found: dict[FeedKind, str] = {}
    for kind, each in KINDS.items():
        feed = source.feeds.filter(kind=kind).order_by("-items", "-failures", "pk").first()
        worked = bool(feed and feed.succeeded_at)
        parent = feed.parent if feed and worked else _guess(source, kind, found)
        result, listed = _try(each.method, parent, worked_before=worked)
        yield result
        if listed and kind in (*_FIRST_OF.values(), FeedKind.JOBS):
            found[kind] = in_project(listed[0].name, source.project)
    yield _try(jobs.GET, found.get(FeedKind.JOBS), worked_before=True)[0]


def _try(method: Method[Any, Any], parent: str | None, *, worked_before: bool) -> tuple[Probe, Any]:
    if parent is None:
        return Probe(method.permission, tried=False), None
    try:
        listed = method.read(google_client().pages(method, parent, most=1), parent)
    except ListingError as error:
        return Probe(method.permission, True, error.failure, worked_before), None
    return Probe(method.permission, tried=True), listed


def _guess(source: Source, kind: FeedKind, found: dict[FeedKind, str]) -> str | None:
    project = f"projects/{source.project}"
    region = source.locations[0] if source.locations else _USUAL_REGION
    if kind in _FIRST_OF:
        feed = source.feeds.filter(kind=kind).first()
        return feed.parent if feed else found.get(_FIRST_OF[kind])
    if kind.endswith(".locations"):
        return None if source.locations else project
    special = {FeedKind.LUSTRE_INSTANCES: "-", FeedKind.LUSTRE_OPERATIONS: f"{region}-b"}
    return f"{project}/locations/{special.get(kind, region)}"
