"""Reconciles a complete node listing with what is stored, writing only the differences."""

from datetime import datetime

from fleet.domain.nodes import NodeListing
from fleet.ingest.events import record_replacements
from fleet.ingest.groups import Groups
from fleet.ingest.history import HISTORY_FIELDS, Instant, advance
from fleet.ingest.node_changes import Change, departure, write_changes
from fleet.ingest.node_rows import NodeRow, load_rows, next_row
from fleet.store.models import Cluster


def record_nodes(
    cluster: Cluster, listing: NodeListing, at: datetime, interval: int
) -> list[Change]:
    now = advance(cluster, at, interval)
    changes = _differences(cluster, listing, now)
    if changes:
        write_changes(cluster, changes, now)
        hosts = [
            (new.id, new.name, old.physical_host, new.physical_host)
            for old, new in changes
            if old and old.instance_id
        ]
        record_replacements(cluster, hosts, at)
    cluster.save(update_fields=HISTORY_FIELDS)
    return changes


def remove_nodes(cluster: Cluster, rows: list[NodeRow], now: Instant) -> None:
    if rows:
        write_changes(cluster, [departure(row, now) for row in rows], now)
        cluster.save(update_fields=HISTORY_FIELDS)


def stored_fingerprints(cluster: Cluster) -> set[int | None]:
    present = cluster.nodes.filter(fingerprint__isnull=False)
    return set(present.values_list("fingerprint", flat=True))


def _differences(cluster: Cluster, listing: NodeListing, now: Instant) -> list[Change]:
    stored = stored_fingerprints(cluster)
    changed = {key: listing.unpack(listing.packed[key]) for key in listing.packed.keys() - stored}
    outdated = list(stored.difference(listing.packed))
    present = {row.name: row for row in load_rows(cluster, "fingerprint", outdated)}
    changes: list[Change] = []
    if changed:
        arrived = [facts.name for facts in changed.values() if facts.name not in present]
        returned = {row.name: row for row in load_rows(cluster, "name", arrived)}
        groups = Groups(cluster, [facts.placement for facts in changed.values()])
        # In name order, so that a node set's rows, and later their spans, lie together on disk.
        for fingerprint, facts in sorted(changed.items(), key=lambda item: item[1].name):
            old = present.pop(facts.name, None)
            known = old or returned.get(facts.name)
            group = groups.id_for(facts.placement, known.group_id if known else None)
            changes.append((old, next_row(cluster, known, facts, fingerprint, group, now)))
    return changes + [departure(row, now) for row in present.values()]
