from dataclasses import replace
from datetime import UTC, datetime, timedelta

from fleet.domain.notices import AlertRow, AlertState, Notice, Severity
from fleet.notify.kinds import make_target
from fleet.notify.sender import send
from tests.notify.receiver import LOOPBACK

NOW = datetime(2026, 3, 1, 3, 0, 0, 123456, UTC)
ROUTING_KEY = "R0utingKey0123456789abcdefABCDEF"
SUMMARY = '14 of 256 nodes out in train-a (112 GPUs), mostly "XID 79", train-a-gpu-[3-9,40-46]'


def alert(number=1, **changes):
    row = AlertRow(
        id=number,
        key=f"episode-{number}",
        rule="Capacity lost",
        condition="nodes_out",
        severity=Severity.CRITICAL,
        state=AlertState.FIRING,
        subject="train-a",
        summary=SUMMARY,
        project="acme",
        cluster="projects/acme/locations/us-central1/clusters/train-a",
        url=f"https://fleet.example/alerts/{number}",
        started_at=NOW - timedelta(minutes=5),
        fired_at=NOW,
        resolved_at=None,
    )
    return replace(row, **changes)


def resolved(row, at=NOW + timedelta(hours=1)):
    return replace(row, state=AlertState.RESOLVED, resolved_at=at, summary="All nodes are back")


def target_at(kind, url):
    return make_target(kind, url, ROUTING_KEY, LOOPBACK)


def deliver(kind, target, *alerts, now=NOW, reminder=False):
    notice = Notice("notice-1", NOW, alerts or (alert(),), reminder)
    return send(kind, target, notice, allow=LOOPBACK, now=now)


def strings(value):
    """Every string in a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value] if isinstance(value, str) else []
