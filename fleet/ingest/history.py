"""Moves a cluster's history forward to a new listing: gaps, rollups and the census."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from fleet.domain import census
from fleet.domain.status import STATUSES
from fleet.domain.tally import Tally
from fleet.domain.time import ROLLUP_WIDTHS, from_ms, split, to_ms
from fleet.queries.retention import kept_since
from fleet.store.bulk import write_rows
from fleet.store.models import Census, Cluster, Gap, Rollup

CountKey = tuple[int, str, str]
HISTORY_FIELDS = ["observed_at", "interval", "history_start", "history_end", "blind_ms", "counts"]


@dataclass(frozen=True)
class Instant:
    """The point in a cluster's history at which changes are written."""

    time: int
    watch_time: int
    previous: int | None
    """The listing before this one."""
    follows_closely: bool

    @classmethod
    def last_of(cls, cluster: Cluster) -> "Instant":
        time = cluster.history_end or 0
        return cls(time, time - cluster.blind_ms, time, follows_closely=True)


def advance(cluster: Cluster, at: datetime, interval: int) -> Instant:
    """Account for the time since the last listing. The caller saves HISTORY_FIELDS."""
    previous = cluster.history_end if cluster.observed_at else None
    time = max(to_ms(at), cluster.history_end or 0)
    watched = not cluster.is_stale(at)
    if previous is not None and time > previous:
        _roll_up(cluster, previous, time, watched=watched)
        if not watched:
            Gap.objects.create(cluster=cluster, start=previous, end=time)
            cluster.blind_ms += time - previous
    if cluster.history_start is None:
        cluster.history_start = time
    cluster.observed_at, cluster.interval, cluster.history_end = at, interval, time
    return Instant(time, time - cluster.blind_ms, previous, follows_closely=watched)


def recount(cluster: Cluster, changes: Counter[CountKey], time: int) -> None:
    before = census.by_group(cluster.counts)
    counts = Counter({(group, status, state): n for group, status, state, n in cluster.counts})
    cluster.counts = [[*key, nodes] for key, nodes in sorted((counts + changes).items())]
    if (after := census.by_group(cluster.counts)) != before:
        key = ("cluster_id", "time")
        write_rows(Census, (*key, "counts"), [(cluster.pk, time, census.pack(after))], key=key)


def _roll_up(cluster: Cluster, start: int, end: int, *, watched: bool) -> None:
    rows = []
    for group, counts in census.by_group(cluster.counts).items():
        per_ms = Tally()
        per_ms.accrue(counts.amounts, watched=int(watched), blind=int(not watched))
        for width in ROLLUP_WIDTHS:
            for bucket, since, until in split(
                max(start, kept_since(width, from_ms(end))), end, width
            ):
                rows.append((group, width, bucket, *per_ms.scaled(until - since).amounts))
    key = ("group_id", "width", "start")
    write_rows(Rollup, (*key, *STATUSES), rows, key=key, add=True)
