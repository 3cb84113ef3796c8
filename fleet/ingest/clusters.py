"""Clusters of both APIs: their lives, their configurations and the feeds that they lead to."""

from datetime import datetime

import msgspec

from fleet.domain.clusters import ClusterConfig, ClusterFacts, ClusterKind
from fleet.domain.feeds import FeedKind, Pace
from fleet.domain.nodes import NodeListing
from fleet.ingest.discovery import add_feeds, hurry_feeds
from fleet.ingest.events import record_events
from fleet.ingest.history import Instant, advance
from fleet.ingest.leases import LeaseLostError
from fleet.ingest.node_rows import load_rows
from fleet.ingest.nodes import record_nodes, remove_nodes, stored_fingerprints
from fleet.ingest.poll import Outcome, Poll
from fleet.ingest.twins import claim_twins, without_twins
from fleet.store.models import Cluster, ConfigVersion, Feed
from fleet.store.pulses import evaluate_soon


class UnlistedClusterError(LeaseLostError):
    """Nodes came for a cluster that is not, or is no longer, listed."""


def record_director_clusters(poll: Poll, listed: list[ClusterFacts]) -> Outcome:
    clusters = _reconcile(poll, ClusterKind.DIRECTOR, FeedKind.DIRECTOR_OPERATIONS, listed)
    for cluster, facts in clusters:
        _record_status(cluster, facts, poll.at)
    add_feeds(poll.source, FeedKind.DIRECTOR_NODES, (cluster.name for cluster, _ in clusters))
    return Outcome.slow_if_empty(len(clusters))


def record_director_nodes(poll: Poll, listing: NodeListing) -> Outcome:
    cluster = _cluster_of(poll)
    if not poll.is_overtaken(cluster):
        claim_twins(cluster, record_nodes(cluster, listing, poll.at, poll.interval))
    return Outcome(len(listing.packed), Pace.NORMAL)


def record_training_clusters(poll: Poll, listed: list[ClusterFacts]) -> Outcome:
    clusters = _reconcile(poll, ClusterKind.TRAINING, FeedKind.TRAINING_OPERATIONS, listed)
    for cluster, facts in clusters:
        _record_training_detail(poll, cluster, facts)
    # A list may leave out nodes and events. Each cluster for which it did is fetched by itself.
    abridged = (cluster.name for cluster, facts in clusters if not (facts.nodes and facts.events))
    add_feeds(poll.source, FeedKind.TRAINING_NODES, abridged)
    add_feeds(poll.source, FeedKind.TRAINING_OPERATIONS, [poll.feed.parent])
    return Outcome.slow_if_empty(len(clusters))


def record_training_cluster(poll: Poll, facts: ClusterFacts) -> Outcome:
    cluster = _cluster_of(poll)
    poll.own_name(facts.name)
    if _is_same_life(cluster, facts):
        _record_training_detail(poll, cluster, facts)
    return Outcome(len(facts.nodes.packed) if facts.nodes else 0, Pace.NORMAL)


def end_cluster(cluster: Cluster, at: datetime, *, seen_gone: bool) -> None:
    """Its nodes end now if a listing proved it gone, and otherwise at their last listing."""
    proved = seen_gone and cluster.observed_at
    now = advance(cluster, at, cluster.interval) if proved else Instant.last_of(cluster)
    present = load_rows(cluster, "fingerprint", list(stored_fingerprints(cluster)))
    remove_nodes(cluster, list(present), now)
    cluster.ended_at = at
    cluster.save()
    cluster.shared_nodes.update(shared_with=None)
    Feed.objects.filter(source=cluster.source_id, parent=cluster.name).delete()


def _cluster_of(poll: Poll) -> Cluster:
    try:
        return Cluster.objects.defer("configuration", "labels").get(
            name=poll.feed.parent, ended_at=None
        )
    except Cluster.DoesNotExist:
        raise UnlistedClusterError from None


def _reconcile(
    poll: Poll, kind: ClusterKind, operations: FeedKind, listed: list[ClusterFacts]
) -> list[tuple[Cluster, ClusterFacts]]:
    by_name = {poll.own_name(facts.name): facts for facts in listed}
    live = {}
    for cluster in poll.source.clusters.filter(kind=kind, location=poll.location, ended_at=None):
        if cluster.name in by_name and _is_same_life(cluster, by_name[cluster.name]):
            live[cluster.name] = cluster
        else:
            end_cluster(cluster, poll.at, seen_gone=True)
    if len(live) < len(by_name):
        hurry_feeds(poll.source, operations, [poll.feed.parent])
    pairs = []
    for name, facts in by_name.items():
        cluster = live.get(name) or _begin(poll, kind, name, facts)
        _record_config(poll, cluster, facts.config)
        pairs.append((cluster, facts))
    return pairs


def _is_same_life(cluster: Cluster, facts: ClusterFacts) -> bool:
    if cluster.uid and facts.uid:
        return cluster.uid == facts.uid
    return len({cluster.created_at, facts.created_at} - {None}) <= 1


def _begin(poll: Poll, kind: ClusterKind, name: str, facts: ClusterFacts) -> Cluster:
    """A cluster that was only out of sight, as when its source was removed, keeps its history."""
    earlier = poll.source.clusters.filter(name=name).order_by("pk").last()
    if earlier and _is_same_life(earlier, facts):
        earlier.ended_at = earlier.observed_at = None
        earlier.save(update_fields=["ended_at", "observed_at"])
        return earlier
    return poll.source.clusters.create(
        kind=kind,
        name=name,
        location=poll.location,
        uid=facts.uid,
        created_at=facts.created_at,
        configuration={},
    )


def _record_config(poll: Poll, cluster: Cluster, config: ClusterConfig) -> None:
    is_first = not cluster.configuration
    if config == cluster.config and not is_first:
        return
    if config.backup is None:
        cluster.backup_since = None
    elif (config.backup, config.backed_up) != (cluster.config.backup, cluster.config.backed_up):
        cluster.backup_since = poll.at
    cluster.config, cluster.labels, cluster.mounts = config, config.labels, config.mounts
    cluster.configuration = msgspec.to_builtins(config)
    cluster.save(update_fields=["configuration", "labels", "mounts", "backup_since"])
    ConfigVersion.objects.create(
        cluster=cluster,
        changed_after=None if is_first else poll.feed.succeeded_at or cluster.created_at,
        seen_at=poll.at,
        configuration=config,
    )


def _record_status(cluster: Cluster, facts: ClusterFacts, at: datetime) -> None:
    status = {
        "state": facts.state,
        "detail": facts.detail,
        "error": facts.error,
        "reconciling_since": (cluster.reconciling_since or at) if facts.reconciling else None,
    }
    if any(getattr(cluster, field) != value for field, value in status.items()):
        Cluster.objects.filter(pk=cluster.pk).update(**status)
        evaluate_soon()


def _record_training_detail(poll: Poll, cluster: Cluster, facts: ClusterFacts) -> None:
    """The list and the get are fetched side by side, and may land in either order."""
    if not poll.is_overtaken(cluster):
        # A list may leave out the whole status.
        if facts.state or facts.nodes is not None:
            _record_status(cluster, facts, poll.at)
        if facts.nodes is not None:
            own = without_twins(cluster, facts.nodes, poll.at)
            record_nodes(cluster, own, poll.at, poll.interval)
    record_events(cluster, facts.events)
