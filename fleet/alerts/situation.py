"""What conditions look at. Each part is read at most once for all the rules of an evaluation."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from fleet.domain.feeds import Api, FeedKind, Health
from fleet.domain.names import name_part
from fleet.domain.operations import OperationState
from fleet.domain.scopes import Scope, covers
from fleet.domain.time import MINUTE, to_ms
from fleet.queries.counts import Cell, cells_by, count_nodes
from fleet.queries.ledger import BackupRow, Ledger
from fleet.queries.nodes import NodeFilter
from fleet.queries.operations import OperationFilter, OperationRow, list_operations
from fleet.queries.outages import Spell, spells
from fleet.queries.paging import every_row
from fleet.queries.selection import Selection, select
from fleet.queries.sources import FeedFilter, Freshness, feed_freshness, list_feeds, watched_sources
from fleet.store.models import Cluster, Rule, Source

BURST = 15 * MINUTE
NEWS = timedelta(hours=24)
_BEFORE_FIRST_POLL = timedelta(minutes=15)


@dataclass(frozen=True)
class Finding:
    """A subject for which a condition is true, or unknown. For any other it is false."""

    subject: str
    summary: str | None
    """None when it is unknown."""
    cluster: str = ""

    @property
    def holds(self) -> bool | None:
        return True if self.summary else None

    @property
    def project(self) -> str:
        return name_part(self.subject, "projects")


class Situation:
    def __init__(self, now: datetime) -> None:
        self.now = now
        self.time = to_ms(now)
        self.hidden: Collection[tuple[str, str]] = ()

    def without(self, nodesets: Collection[tuple[str, str]]) -> "Situation":
        """The same, as if these node sets of these clusters were not there."""
        rest = copy(self)
        rest.hidden = nodesets
        return rest

    @cached_property
    def selection(self) -> Selection:
        return select(NodeFilter(), self.now)

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {source.project: source for source in watched_sources()}

    @cached_property
    def live_clusters(self) -> dict[str, Cluster]:
        return {each.name: each for each in self.selection.clusters.values() if not each.ended_at}

    @cached_property
    def cells(self) -> dict[int, list[Cell]]:
        return cells_by(count_nodes(NodeFilter(), self.selection), lambda group: group.cluster_id)

    @cached_property
    def spells(self) -> dict[int, list[Spell]]:
        """By cluster: the outages that are open, or ended too lately to be out of a burst."""
        return self.spells_since(self.time)

    def spells_since(self, since: int) -> dict[int, list[Spell]]:
        by_cluster = defaultdict(list)
        for spell in spells(self.selection, since - BURST):
            by_cluster[spell.cluster].append(spell)
        return by_cluster

    def time_in(self, cluster: Cluster) -> int:
        """Now, or its last listing if that is later: history never steps back."""
        return max(self.time, cluster.history_end or 0)

    @cached_property
    def operations(self) -> list[OperationRow]:
        """Those that ran in the last day, newest first."""
        return every_row(list_operations, OperationFilter(start=self.now - NEWS), self.now)

    @cached_property
    def running(self) -> dict[str, OperationRow]:
        return {
            each.target: each for each in self.operations if each.state is OperationState.RUNNING
        }

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.now)

    @cached_property
    def backups(self) -> list[BackupRow]:
        return self.ledger.rows()

    @cached_property
    def _feeds(self) -> dict[tuple[str, int, str], Freshness]:
        kinds = set(FeedKind) - {FeedKind.DIRECTOR_NODES, FeedKind.TRAINING_NODES}
        return feed_freshness(kinds, [source.pk for source in self.sources.values()], self.now)

    def watches(self, resource: str) -> bool:
        source = self.sources.get(name_part(resource, "projects"))
        location = name_part(resource, "locations")
        return source is not None and (not location or source.watches(location))

    def sees(self, kind: FeedKind, resource: str) -> bool:
        """Whether the feed of this kind that speaks for a resource is current."""
        source = self.sources.get(name_part(resource, "projects"))
        location = "-" if kind is FeedKind.LUSTRE_INSTANCES else name_part(resource, "locations")
        return bool(source and not self._feeds.get((kind, source.pk, location), Freshness()).stale)

    def unseen(self, rule: Rule, *kinds: FeedKind) -> Iterator[Finding]:
        """A rule's open alerts that must not lapse with time, because their feeds are blind."""
        for subject, cluster in rule.alerts.filter(resolved_at=None).values_list(
            "subject", "cluster"
        ):
            if not any(self.sees(kind, subject) for kind in kinds):
                yield Finding(subject, None, cluster)

    def sees_schedules(self, project: str) -> bool:
        """Whether every region of a project has been asked for training clusters, and answered."""
        return project in self.sources and project not in self._unsure_of_schedules

    @cached_property
    def _unsure_of_schedules(self) -> set[str]:
        unsettled = FeedFilter(
            health=(Health.FAILING, Health.STALE, Health.PENDING), api=Api.VERTEX
        )
        feeds = every_row(list_feeds, unsettled, self.now)
        return {feed.project for feed in feeds if feed.kind is FeedKind.TRAINING_CLUSTERS}

    def is_news(self, resource: str, ended_at: datetime) -> bool:
        """A failure from well before Fleet began to watch its project wakes nobody."""
        source = self.sources.get(name_part(resource, "projects"))
        return source is not None and ended_at >= source.watched_since - _BEFORE_FIRST_POLL

    def in_scope(self, scope: Scope, project: str, cluster: str) -> bool:
        known = self.live_clusters.get(cluster)
        return covers(scope, project, cluster, known.labels if known else {})

    def clusters(self, scope: Scope) -> Iterator[Cluster]:
        for cluster in self.live_clusters.values():
            if covers(scope, cluster.project, cluster.name, cluster.labels):
                yield cluster
