"""Tries each kind of listing once, writing nothing, to see what Google allows."""

from collections.abc import Iterator
from dataclasses import dataclass

from fleet.domain.feeds import Failure, FeedKind
from fleet.domain.names import in_project
from fleet.gcp.failures import ListingError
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
    kind: FeedKind
    permission: str
    tried: bool
    failure: Failure | None = None
    worked_before: bool = False


def permissions() -> list[str]:
    return sorted({*(kind.method.permission for kind in KINDS.values()), jobs.GET.permission})


def probe(source: Source) -> Iterator[Probe]:
    found: dict[FeedKind | None, str] = {}
    for kind, each in KINDS.items():
        feed = source.feeds.filter(kind=kind).order_by("-items", "-failures", "pk").first()
        parent = (
            feed.parent
            if feed and (feed.items or feed.succeeded_at)
            else _guess(source, kind, found)
        )
        if parent is None or (source.locations and kind.endswith(".locations")):
            yield Probe(kind, each.method.permission, tried=False)
            continue
        failure = None
        try:
            listed = each.method.read(google_client().pages(each.method, parent, most=1), parent)
            if kind in _FIRST_OF.values() and listed:
                found[kind] = in_project(listed[0].name, source.project)
        except ListingError as error:
            failure = error.failure
        yield Probe(kind, each.method.permission, True, failure, bool(feed and feed.succeeded_at))


def _guess(source: Source, kind: FeedKind, found: dict[FeedKind | None, str]) -> str | None:
    project = f"projects/{source.project}"
    region = source.locations[0] if source.locations else _USUAL_REGION
    if kind in _FIRST_OF:
        feed = source.feeds.filter(kind=kind).first()
        return feed.parent if feed else found.get(_FIRST_OF[kind])
    if kind.endswith(".locations"):
        return project
    special = {FeedKind.LUSTRE_INSTANCES: "-", FeedKind.LUSTRE_OPERATIONS: f"{region}-b"}
    return f"{project}/locations/{special.get(kind, region)}"
