"""Gives a polled fleet a long past.

Polling 90 days for real would take hours. This goes through ingest's own code for gaps, rollups
and the census, and writes the spans and outages that those changes would have made.
"""

from collections import Counter
from collections.abc import Iterator
from random import Random
from unittest.mock import patch

from django.db import connection, transaction

from benchmarks.cloud import Cloud
from benchmarks.polling import poll_nodes, watch
from fleet.domain.status import OUT
from fleet.domain.time import DAY, MINUTE, ROLLUP_WIDTHS, from_ms
from fleet.ingest.history import HISTORY_FIELDS, advance, recount
from fleet.ingest.pruning import prune
from fleet.ingest.rounds import poll_everything
from fleet.queries.retention import kept_since
from fleet.store.bulk import write_rows
from fleet.store.models import Burst, Census, Cluster, Outage, Span

# As in the InfiniteHBD trace.
FAULTS_PER_NODE_DAY = 0.0042
_MOST_STEPS = 60_000
_SPAN = (
    "node_id",
    "group_id",
    "status",
    "reason",
    "since",
    "start",
    "watch_start",
    "end",
    "watch_end",
)
_OUTAGE = (
    *("node_id", "cluster_id", "group_id", "reason", "cause", "instance", "sub_block", "host"),
    *("started_after", "start", "watch_start", "witnessed", "ended_after", "end", "watch_end"),
)


def poll_with_history(cloud: Cloud, days: int, changes_per_day: float = 1) -> None:
    watch(cloud)
    poll_everything()
    clusters = list(Cluster.objects.exclude(counts=[]))
    # Changes fall on whole minutes, or on coarser steps if there would be too many of those.
    step = MINUTE * max(1, days * 1440 * len(clusters) // _MOST_STEPS)
    for cluster in clusters:
        _give_past(cluster, days, changes_per_day, min(step, DAY))
    poll_nodes()
    for _ in prune(from_ms(clusters[0].history_end or 0)):
        pass
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")


@transaction.atomic
def _give_past(cluster: Cluster, days: int, changes_per_day: float, step: int) -> None:
    random, end = Random(cluster.pk), cluster.history_end or 0
    start = end - days * DAY
    listed = {
        node.pk: node
        for node in cluster.nodes.only("group_id", "status", "state", "name", "reason")
    }
    held = dict.fromkeys(listed, ("idle", start))
    counts = Counter((node.group_id, "idle", "") for node in listed.values())
    final = Counter((node.group_id, node.status, node.state) for node in listed.values())
    Census.objects.filter(cluster=cluster).delete()
    cluster.counts, cluster.observed_at, cluster.history_start, cluster.history_end = (
        [],
        None,
        None,
        None,
    )
    recount(cluster, counts, advance(cluster, from_ms(start), days * 86_400).time)

    spans, outages, ids = [], [], list(listed)

    def close(pk: int, time: int) -> None:
        (status, since), group = held[pk], listed[pk].group_id
        reason = f"XID 79 on GPU {pk % 8}" if status in OUT else ""
        spans.append((pk, group, status, reason, since, since, since, time, time))
        if reason:
            began = (since - step, since, since, True, time - step, time, time)
            outages.append(
                (pk, cluster.pk, group, reason, "hardware", listed[pk].name, "", "", *began)
            )

    for time, size in _steps(random, start, end, step, len(ids) * changes_per_day):
        changes: Counter[tuple[int, str, str]] = Counter()
        for pk in random.sample(ids, min(size, len(ids))):
            was, group = held[pk][0], listed[pk].group_id
            faulty = was not in OUT and random.random() < FAULTS_PER_NODE_DAY / changes_per_day
            status = "down" if faulty else "idle" if was == "busy" else "busy"
            close(pk, time)
            held[pk] = (status, time)
            changes[group, was, ""] -= 1
            changes[group, status, ""] += 1
        # Rollups that would be pruned at once are not worth making.
        kept = [width for width in ROLLUP_WIDTHS if time > kept_since(width, from_ms(end))]
        with patch("fleet.ingest.history.ROLLUP_WIDTHS", kept):
            recount(cluster, changes, advance(cluster, from_ms(time), days * 86_400).time)
    for pk in ids:
        close(pk, end)
        final[listed[pk].group_id, held[pk][0], ""] -= 1
    recount(cluster, final, advance(cluster, from_ms(end), 3600).time)
    cluster.save(update_fields=HISTORY_FIELDS)
    write_rows(Span, _SPAN, spans)
    write_rows(Outage, _OUTAGE, outages)
    together = Counter(outage[9] for outage in outages)
    Burst.objects.bulk_create(
        Burst(cluster=cluster, start=time, last_start=time, outages=size)
        for time, size in together.items()
    )
    cluster.nodes.update(joined=start)


def _steps(
    random: Random, start: int, end: int, step: int, per_day: float
) -> Iterator[tuple[int, int]]:
    for time in range(start + step, end, step):
        if size := int(per_day * step / DAY + random.random()):
            yield time, size
