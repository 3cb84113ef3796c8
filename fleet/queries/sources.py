"""Sources, and the health of their feeds."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Annotated, Any, NamedTuple

from django.db.models import Case, Count, F, Max, Q, QuerySet, TextField, Value, When

from fleet.domain.errors import NotFoundError
from fleet.domain.feeds import Api, FeedKind, Health, Problem
from fleet.domain.names import name_part
from fleet.queries.filters import AnyCase, Filter, Project, Several
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.store.models import Feed, Source


class SourceFilter(Filter):
    project: Project = ""


class FeedFilter(SourceFilter):
    health: Annotated[tuple[Health, ...], Several] = ()
    api: Annotated[Api | None, AnyCase] = None


@dataclass(slots=True)
class SourceRow:
    project: str
    number: str
    locations: list[str]
    interval: int
    paused: bool
    health: Health
    """That of its worst feed."""
    feeds: dict[str, int]
    """How many feeds have each health."""
    apis: dict[str, Health]
    succeeded_at: datetime | None


@dataclass(slots=True)
class FeedRow:
    project: str
    kind: FeedKind
    parent: str
    health: Health
    polled_at: datetime | None
    succeeded_at: datetime | None
    items: int
    failures: int
    problem: str
    cause: str
    remedy: str


@dataclass(slots=True)
class Trouble:
    """The feeds of a project that need the same remedy."""

    project: str
    kinds: list[FeedKind]
    health: Health
    feeds: int
    cause: str
    remedy: str
    succeeded_at: datetime | None
    stale_at: datetime | None
    failures: int

    @property
    def listings(self) -> str:
        """Such as "Cluster Director clusters, nodes; Vertex AI jobs"."""
        return "; ".join(
            f"{api.label} {', '.join(kind.noun for kind in kinds)}"
            for api, kinds in groupby(self.kinds, lambda kind: kind.api)
        )


class Freshness(NamedTuple):
    observed_at: datetime | None = None
    stale: bool = True


def lapsed(now: datetime) -> Q:
    """The condition on a feed whose last complete listing is too old to trust."""
    return Q(stale_at__lt=now)


def feeds_with_health(now: datetime) -> QuerySet[Any]:
    overdue = When(lapsed(now), health=Health.OK, then=Value(Health.STALE.value))
    return Feed.objects.annotate(shown=Case(overdue, default=F("health"), output_field=TextField()))


def worst(healths: Collection[str]) -> Health:
    return next((health for health in Health if health in healths), Health.PENDING)


def get_source(project: str) -> Source:
    source = watched_sources().filter(project=project.strip().lower()).first()
    if source is None:
        raise NotFoundError(f"Fleet does not watch a project named “{project}”.")
    return source


def watched_sources() -> QuerySet[Source]:
    return Source.objects.filter(removed_at=None).order_by("project")


def watched_projects(*, include_paused: bool = True) -> list[str]:
    sources = watched_sources()
    sources = sources if include_paused else sources.filter(paused=False)
    return list(sources.values_list("project", flat=True))


def list_sources(matching: SourceFilter, now: datetime, paging: Paging) -> Page[SourceRow]:
    sources = watched_sources()
    sources = sources.filter(project=matching.project) if matching.project else sources
    page = page_of_query(sources, ["project"], paging)
    counted = defaultdict(list)
    feeds = (
        feeds_with_health(now).filter(source__in=page.rows).values_list("source", "kind", "shown")
    )
    for source, *feed in feeds.annotate(Count("pk"), Max("succeeded_at")):
        counted[source].append(feed)

    def row(source: Source) -> SourceRow:
        healths: Counter[str] = Counter()
        by_api = defaultdict(set)
        for kind, health, feeds, _ in counted[source.pk]:
            healths[health] += feeds
            by_api[FeedKind(kind).api].add(health)
        return SourceRow(
            project=source.project,
            number=source.number,
            locations=source.locations,
            interval=source.interval,
            paused=source.paused,
            health=worst(healths),
            feeds={health.value: healths[health] for health in Health},
            apis={api.value: worst(by_api[api]) for api in Api},
            succeeded_at=max((last for *_, last in counted[source.pk] if last), default=None),
        )

    return page.map(row)


def list_feeds(matching: FeedFilter, now: datetime, paging: Paging) -> Page[FeedRow]:
    feeds = feeds_with_health(now)
    if matching.project:
        feeds = feeds.filter(source__project=matching.project)
    if matching.health:
        feeds = feeds.filter(shown__in=matching.health)
    if matching.api:
        feeds = feeds.filter(kind__startswith=f"{matching.api}.")
    return page_of_query(feeds, ["parent", "kind"], paging).map(
        lambda feed: FeedRow(
            project=name_part(feed.parent, "projects"),
            kind=FeedKind(feed.kind),
            parent=feed.parent,
            health=Health(feed.shown),
            polled_at=feed.polled_at,
            succeeded_at=feed.succeeded_at,
            items=feed.items,
            failures=feed.failures,
            problem=feed.problem,
            cause=feed.cause,
            remedy=feed.remedy,
        )
    )


def troubles(now: datetime, *kinds: FeedKind, project: str = "") -> list[Trouble]:
    """Failing and stale feeds. Asked about some kinds, it also tells of an API that is off."""
    feeds = feeds_with_health(now).filter(source__paused=False)
    feeds = feeds.filter(source__project=project) if project else feeds
    amiss = Q(shown__in=[Health.FAILING, Health.STALE])
    if kinds:
        feeds = feeds.filter(amiss | Q(problem=Problem.SERVICE_DISABLED), kind__in=kinds)
    else:
        feeds = feeds.filter(amiss)
    alike = defaultdict(list)
    for feed in feeds.order_by("shown", "parent", "kind").values_list(
        "shown",
        "remedy",
        "parent",
        "kind",
        "cause",
        "succeeded_at",
        "stale_at",
        "failures",
        named=True,
    ):
        alike[name_part(feed.parent, "projects"), feed.shown, feed.remedy].append(feed)
    return [
        Trouble(
            project=name,
            kinds=[kind for kind in FeedKind if any(feed.kind == kind for feed in own)],
            health=Health(health),
            feeds=len(own),
            cause=own[0].cause,
            remedy=remedy,
            succeeded_at=min(
                (feed.succeeded_at for feed in own if feed.succeeded_at), default=None
            ),
            stale_at=min((feed.stale_at for feed in own if feed.stale_at), default=None),
            failures=max(feed.failures for feed in own),
        )
        for (name, health, remedy), own in alike.items()
    ]


def feed_freshness(
    kinds: Collection[FeedKind], sources: Collection[int], now: datetime
) -> dict[tuple[str, int, str], Freshness]:
    """By kind, source and location."""
    feeds = Feed.objects.filter(kind__in=kinds, source__in=sources, stale_at__isnull=False)
    return {
        (kind, source, name_part(parent, "locations")): Freshness(seen, stale)
        for kind, source, parent, seen, stale in feeds.annotate(stale=lapsed(now)).values_list(
            "kind", "source", "parent", "succeeded_at", "stale"
        )
    }
