from collections.abc import Iterator
from datetime import timedelta

from fleet.alerts.situation import Finding, Situation
from fleet.domain.clusters import ClusterKind
from fleet.domain.feeds import FeedKind
from fleet.domain.names import short_name
from fleet.domain.wording import clipped
from fleet.queries.jobs import failed_since
from fleet.store.models import Rule

_JOB_NEWS = timedelta(hours=6)


def cluster_error(rule: Rule, situation: Situation) -> Iterator[Finding]:
    for cluster in situation.clusters(rule):
        if cluster.kind == ClusterKind.TRAINING and cluster.is_stale(situation.now):
            yield Finding(cluster.name, None, cluster.name)
        elif cluster.state == "ERROR":
            why = clipped(cluster.error or cluster.detail or "no reason given", 300)
            yield Finding(cluster.name, f"{cluster.cluster_id} is in error: {why}", cluster.name)


def job_failed(rule: Rule, situation: Situation) -> Iterator[Finding]:
    yield from situation.unseen(rule, FeedKind.JOBS)
    for job in failed_since(situation.now - _JOB_NEWS):
        if situation.is_news(job.name, job.ended_at or job.created_at):
            title = clipped(job.display_name, 100) or short_name(job.name)
            yield Finding(job.name, f"Job {title} failed: {clipped(job.error, 300)}")
