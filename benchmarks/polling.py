"""What a poll costs, against only fetching and parsing the same pages."""

import os
from collections import deque
from statistics import median
from typing import Any

from django.conf import settings
from django.utils import timezone

from benchmarks.cloud import Cloud, simulated
from benchmarks.harness import Results, cost
from fleet.actions.sources import SourceInput, watch_project
from fleet.alerts.evaluation import evaluate
from fleet.domain.feeds import FeedKind
from fleet.domain.roles import COMMAND_LINE
from fleet.ingest.rounds import poll_everything, poll_in_order
from fleet.store.models import Feed

ROUNDS = 5


def watch(cloud: Cloud, interval: int = 3600) -> None:
    settings.FLEET_GOOGLE_ENDPOINT = os.environ["FLEET_GOOGLE_ENDPOINT"] = cloud.endpoint
    for number in range(cloud.projects):
        source = SourceInput(
            project=f"bench-{number}", locations=["us-central1"], interval=interval
        )
        watch_project(COMMAND_LINE, source)


def poll_nodes() -> None:
    poll_in_order(Feed.objects.filter(kind=FeedKind.DIRECTOR_NODES))
    assert not Feed.objects.filter(health="failing").exists()


def polls(**shape: Any) -> Results:
    with simulated(**shape) as cloud:
        watch(cloud)
        first = cost(poll_everything)
        rounds = []
        for _ in range(ROUNDS):
            cloud.next_minute()
            bare = cost(lambda: deque(cloud.node_pages(), maxlen=0))
            changed, unchanged = cost(poll_nodes), cost(poll_nodes)
            rules = cost(lambda: evaluate(timezone.now()))
            rounds.append(
                (bare.seconds, changed.seconds, changed.cpu, unchanged.seconds, rules.seconds)
            )
    bare, changed, cpu, unchanged, rules = map(median, zip(*rounds, strict=True))
    return {
        "First load, s": first.seconds,
        "Fetch and `json.loads` alone, s": bare,
        "Poll, s": changed,
        "Poll ÷ fetch and `json.loads`": changed / bare,
        "Poll, CPU s with the database": cpu,
        "Poll with no change, s": unchanged,
        "Default rules ÷ poll": rules / changed,
    }


def slow_network(**shape: Any) -> Results:
    with simulated(latency=0.2, **shape) as cloud:
        watch(cloud)
        poll_everything()
        cloud.next_minute()
        return {"Every feed at 200 ms a request, s": cost(poll_everything).seconds}
