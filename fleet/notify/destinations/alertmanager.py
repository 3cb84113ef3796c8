"""Alertmanager takes state, not events: a firing alert resolves by itself unless it is repeated."""

from datetime import datetime, timedelta
from functools import partial

import msgspec

from fleet.domain.notices import AlertRow, Notice
from fleet.domain.time import EPOCH
from fleet.notify.batches import by_size
from fleet.notify.kind import Kind
from fleet.notify.target import Target
from fleet.notify.text import cut
from fleet.notify.transport import Request

# Half of what a proxy such as nginx accepts by default.
MAX_BYTES = 500_000

_PATH = "/api/v2/alerts"
_RESEND_EVERY = timedelta(minutes=1)
_FIRES_FOR = 4 * _RESEND_EVERY
_MAX_LABEL = 1000
_MAX_SUMMARY = 10_000
# Batches are measured before the time of sending is known. No time is written longer than this.
_LONGEST_TIME = EPOCH.replace(microsecond=999_999)


def _target(url: str, routing_key: str) -> Target:
    # A URL copied from Alertmanager's own pages ends in "#/alerts".
    base, mark, query = url.partition("#")[0].partition("?")
    return Target(base.rstrip("/").removesuffix(_PATH) + _PATH + mark + query)


def _render(notice: Notice, secret: str, now: datetime) -> Request:
    return Request(msgspec.json.encode([_item(alert, now) for alert in notice.alerts]))


def _item(alert: AlertRow, now: datetime) -> object:
    # Labels are the alert's identity, so they hold nothing that changes while it fires.
    labels = {
        "alertname": alert.rule,
        "severity": alert.severity,
        "condition": alert.condition,
        "project": alert.project,
        "cluster": alert.cluster,
        "subject": alert.subject,
        "fleet_key": alert.key,
    }
    return {
        "labels": {name: cut(value, _MAX_LABEL) for name, value in labels.items() if value},
        "annotations": {"summary": cut(alert.summary, _MAX_SUMMARY)},
        "startsAt": alert.fired_at or alert.started_at,
        "endsAt": alert.resolved_at or now + _FIRES_FOR,
        "generatorURL": alert.url,
    }


KIND = Kind(
    label="Alertmanager",
    url_hint="Paste Alertmanager's base URL, such as http://alertmanager.example.com:9093.",
    batches=partial(by_size, as_item=partial(_item, now=_LONGEST_TIME), limit=MAX_BYTES - 1),
    render=_render,
    target=_target,
    resend_every=_RESEND_EVERY,
)
