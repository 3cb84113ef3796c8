from fleet.domain.clusters import ClusterKind
from fleet.domain.feeds import Api, FeedKind, Pace
from fleet.domain.names import in_project
from fleet.domain.operations import OperationFacts, OperationState, time_steps
from fleet.ingest.discovery import hurry_feeds
from fleet.ingest.listed import Difference
from fleet.ingest.poll import Outcome, Poll
from fleet.store.models import Operation

_CLUSTERS = {
    Api.DIRECTOR: (ClusterKind.DIRECTOR, FeedKind.DIRECTOR_CLUSTERS),
    Api.VERTEX: (ClusterKind.TRAINING, FeedKind.TRAINING_CLUSTERS),
}


def record_operations(poll: Poll, listed: list[OperationFacts]) -> Outcome:
    api = FeedKind(poll.feed.kind).api
    cluster_kind, clusters_feed = _CLUSTERS[api]
    stored = Operation.objects.filter(source=poll.source, api=api, location=poll.location)
    difference = Difference(poll, stored, listed)
    if difference.changed:
        known = stored.in_bulk(list(difference.changed), field_name="name")
        changed = difference.changed.items()
        difference.write(
            {name: _timed(poll, api, facts, known.get(name)) for name, facts in changed}
        )
        # An operation that moves has probably changed its cluster.
        if poll.feed.succeeded_at:
            hurry_feeds(poll.source, clusters_feed, [poll.feed.parent])
    difference.mark_gone()

    if any(facts.state is OperationState.RUNNING for facts in listed):
        return Outcome(len(listed), Pace.QUICK)
    clusters = poll.source.clusters.filter(kind=cluster_kind, location=poll.location, ended_at=None)
    return Outcome(len(listed), Pace.NORMAL if clusters.exists() else Pace.SLOW)


def _timed(
    poll: Poll, api: Api, facts: OperationFacts, known: Operation | None
) -> dict[str, object]:
    was_running = known is not None and known.state == OperationState.RUNNING
    previous_poll = poll.feed.succeeded_at if was_running else None
    return {
        "api": api.value,
        "state": facts.state.value,
        "target": in_project(facts.target, poll.source.project),
        "created_at": facts.created_at or (known.created_at if known else poll.at),
        "last_running_at": previous_poll or (known.last_running_at if known else None),
        "steps": time_steps(facts, known.timed_steps if known else [], previous_poll, poll.until),
    }
