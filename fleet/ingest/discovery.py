"""Which feeds a source has."""

from collections.abc import Iterable

from fleet.domain.feeds import TRAINING_REGIONS, Api, FeedKind, Pace
from fleet.domain.names import is_region, name_part, short_name
from fleet.ingest.poll import Outcome, Poll
from fleet.store.models import AT_ONCE, Feed, Source

_REGIONAL_KINDS = {
    Api.DIRECTOR: (FeedKind.DIRECTOR_CLUSTERS, FeedKind.DIRECTOR_OPERATIONS),
    Api.VERTEX: (FeedKind.TRAINING_CLUSTERS, FeedKind.JOBS),
}


def seed_feeds(source: Source) -> None:
    """Give a source the feeds that discover the rest, and drop those outside its regions."""
    project = f"projects/{source.project}"
    unwatched = [
        feed.pk
        for feed in source.feeds.all()
        if not source.watches(name_part(feed.parent, "locations"))
        and feed.kind != FeedKind.LUSTRE_INSTANCES
    ]
    source.feeds.filter(pk__in=unwatched).delete()
    if not source.locations:
        add_feeds(source, FeedKind.DIRECTOR_LOCATIONS, [project])
        add_feeds(source, FeedKind.VERTEX_LOCATIONS, [project])
    _add_regions(source, Api.DIRECTOR, source.locations)
    _add_regions(source, Api.VERTEX, source.locations or TRAINING_REGIONS)
    add_feeds(source, FeedKind.LUSTRE_INSTANCES, [f"{project}/locations/-"])


def record_locations(poll: Poll, names: list[str]) -> Outcome:
    # A region goes into a host name, so nothing else may pass for one.
    regions = [region for name in names if is_region(region := short_name(poll.own_name(name)))]
    _add_regions(poll.source, FeedKind(poll.feed.kind).api, regions)
    return Outcome(len(regions), Pace.SLOW)


def add_feeds(source: Source, kind: FeedKind, parents: Iterable[str]) -> None:
    if wanted := set(parents):
        wanted -= set(source.feeds.filter(kind=kind).values_list("parent", flat=True))
    feeds = [Feed(source=source, kind=kind, parent=parent) for parent in sorted(wanted)]
    Feed.objects.bulk_create(feeds)


def hurry_feeds(source: Source, kind: FeedKind, parents: Iterable[str]) -> None:
    """Poll these feeds at once, unless they are backing off."""
    source.feeds.filter(kind=kind, parent__in=parents, failures=0).update(due_at=AT_ONCE)


def _add_regions(source: Source, api: Api, regions: Iterable[str]) -> None:
    parents = [f"projects/{source.project}/locations/{region}" for region in regions]
    for kind in _REGIONAL_KINDS[api]:
        add_feeds(source, kind, parents)
