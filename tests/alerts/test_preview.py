"""A rule's preview, held against the alerts that the same history really raised."""

import random
from datetime import timedelta

from django.utils import timezone

from fleet.alerts.conditions import CONDITIONS
from fleet.alerts.conditions.node_check import NodeCheck
from fleet.alerts.evaluation import evaluate
from fleet.alerts.preview import preview
from fleet.store.models import Rule
from tests.support import google
from tests.support.google import node, nodes

THRESHOLDS = {
    "nodes_out": 2,
    "share_out": 25,
    "nodes_lost": 4,
    "node_out_too_long": 0.05,
    "node_starting_too_long": 2,
    "below_configured": 30,
    "repeat_offender": 2,
}
VARIANTS = [
    {},
    {"ignore_expected": True},
    {"nodeset": "*"},
    {"for_seconds": 120, "keep_firing_seconds": 180},
]
LOOKS = [
    *[("IDLE", "")] * 3,
    ("DOWN", "XID 79"),
    ("DOWN", "Preempted instance"),
    ("POWERING_UP", ""),
    ("IDLE+POWERED_DOWN", ""),
]


def assert_agrees(rule):
    now = timezone.now()
    real = sorted(
        (subject.split("/clusters/")[1].replace("/nodesets", ""), start, end or now)
        for subject, start, end in rule.alerts.values_list("subject", "fired_at", "resolved_at")
        if start
    )
    previewed = sorted((each.subject, each.start, each.end) for each in preview(rule, now))
    assert previewed == real, rule.name
    return real


def test_every_node_condition_is_tested():
    previewed = {name for name, each in CONDITIONS.items() if isinstance(each.check, NodeCheck)}
    assert previewed == set(THRESHOLDS)


def test_the_preview_tells_what_evaluation_did(pager, world):
    for condition, threshold in THRESHOLDS.items():
        for variant in VARIANTS:
            name = f"{condition} {variant}"
            pager.rule(condition, name=name, threshold=threshold, destinations=[], **variant)
    chance, looks = random.Random(1), [LOOKS[0]] * 8
    for minute in range(45):
        if 20 <= minute < 28:
            world.fail("unavailable", "/nodes")
        else:
            world.recover()
            if minute % 2:
                for number in chance.sample(range(8), 3):
                    # History keeps one reason for an outage, so none changes its reason here.
                    looks[number] = chance.choice([x for x in LOOKS if x[0] != looks[number][0]])
            world.clusters(google.cluster(static=4 if minute < 33 else 6))
        world.nodes(
            *(
                node(f"n-{number}", *look, nodeset="gpu" if number < 6 else "cpu")
                for number, look in enumerate(looks)
            )
        )
        pager.round(milliseconds=59_999)
        # Windows close, and clusters go stale, just after a whole minute.
        evaluate(world.wait(milliseconds=1))
    fired = {rule.condition for rule in Rule.objects.all() if assert_agrees(rule)}
    assert fired == set(THRESHOLDS)


def test_an_offender_is_forgiven_after_28_days_or_when_it_leaves(pager, world):
    world.watch(interval=86_400)
    pager.rule("repeat_offender", threshold=2)
    for day in range(36):
        down = [0] if day in (6, 8) else [1] if day in (1, 3) else []
        world.fleet(*nodes(2, down)[: 1 if day >= 7 else 2])
        pager.round(days=1)
    rule, now = Rule.objects.get(), timezone.now()
    first, second = rule.alerts.order_by("pk")
    assert [(each.start, each.end) for each in preview(rule, now)] == [
        (second.fired_at, first.fired_at + timedelta(days=31, milliseconds=1)),
        (now - timedelta(days=30), first.resolved_at),
    ]
    assert second.resolved_at == first.fired_at + timedelta(days=32)
