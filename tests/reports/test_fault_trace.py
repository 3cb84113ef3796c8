"""Fleet against a real year of faults, with totals that were worked out independently."""

import io
from collections import Counter
from datetime import timedelta
from itertools import pairwise

import pytest
from django.core.management import call_command

from fleet.alerts.defaults import install_default_rules
from fleet.alerts.evaluation import evaluate
from fleet.alerts.preview import preview
from fleet.domain.feeds import FeedKind
from fleet.store.models import Alert, Delivery, Rule
from tests.support import google, trace
from tests.support.histories import feed_in
from tests.support.trace import DAY, ORIGIN

END = ORIGIN + timedelta(days=349)


def test_a_replay_gives_the_known_downtime_incident_and_offenders(viewer, tmp_path):
    trace.write_recording(tmp_path / "trace")
    call_command("replay", tmp_path / "trace", "--interval", str(DAY), stdout=io.StringIO())
    window = {"from_": google.stamp(ORIGIN), "to": google.stamp(END)}

    total = viewer.item("/reports/availability", **window)
    assert (round(total["down_hours"] / 24, 2), total["outages"], total["coverage"]) == (
        3231.32,
        568,
        1,
    )
    by_node = viewer.items("/reports/availability", by="node", limit=1000, **window)
    assert sum(row["down_hours"] for row in by_node) == pytest.approx(total["down_hours"])
    assert sum(row["outages"] > 0 for row in by_node) == 222
    assert sum(float(row["hours"]) for row in viewer.csv("/outages")) == pytest.approx(
        total["down_hours"]
    )

    day_145 = {
        "from_": google.stamp(ORIGIN + timedelta(145)),
        "to": google.stamp(ORIGIN + timedelta(146)),
    }
    assert [row["outages"] for row in viewer.items("/incidents", **day_145)] == [9]

    for day in (100, 200, 300):
        until = ORIGIN + timedelta(day)
        counted = Counter(
            node for node, start, _ in trace.outages() if until - timedelta(28) <= start <= until
        )
        ranked = [
            (row["name"], row["outages"])
            for row in viewer.items("/offenders", at=google.stamp(until))
        ]
        assert dict(ranked) == {node: count for node, count in counted.items() if count > 1}
        assert [count for _, count in ranked] == sorted(dict(ranked).values(), reverse=True)


def test_the_default_critical_rules_catch_every_burst_and_page_rarely(admin):
    install_default_rules()
    Rule.objects.exclude(severity="critical").delete()
    admin.send("/destinations", {"name": "pager", "kind": "pagerduty", "routing_key": "k" * 32})
    feed_in(FeedKind.DIRECTOR_CLUSTERS, google.REGION, {"clusters": [google.cluster()]}, ORIGIN)
    for (time, down), (following, _) in pairwise(trace.states()):
        feed_in(FeedKind.DIRECTOR_NODES, google.CLUSTER, {"nodes": trace.listing(down)}, time, DAY)
        evaluate(time)
        # Between listings, only the passing of time can move an open alert on.
        while (
            Alert.objects.filter(resolved_at=None).exists()
            and (time := time + timedelta(minutes=5)) < following
        ):
            evaluate(time)

    alerts = list(Alert.objects.all())
    pages = Delivery.objects.filter(summary__startswith="Firing").count()
    assert 0 < pages <= 2 * 349 / 7
    assert sum((a.resolved_at - a.fired_at for a in alerts), timedelta()) < (END - ORIGIN) / 5
    starts = sorted(start for _, start, _ in trace.outages())
    bursts = [
        last
        for first, last in zip(starts, starts[3:], strict=False)
        if last - first <= timedelta(minutes=15)
    ]
    assert bursts
    assert all(any(a.fired_at <= burst < a.resolved_at for a in alerts) for burst in bursts)

    until = ORIGIN + timedelta(150)
    fired = sorted(a.fired_at for a in alerts if until - timedelta(30) <= a.fired_at <= until)
    assert (
        sorted(
            episode.start for episode in preview(Rule.objects.get(condition="nodes_lost"), until)
        )
        == fired
    )
