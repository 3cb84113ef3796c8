"""Events API v2: one event per alert, so that each incident resolves by itself."""

import re
from datetime import datetime
from hashlib import sha256
from urllib.parse import parse_qsl, urlencode

import msgspec

from fleet.domain.errors import UserError
from fleet.domain.notices import AlertRow, Notice
from fleet.notify.batches import one_each
from fleet.notify.kind import Kind
from fleet.notify.target import Target
from fleet.notify.text import cut, one_line
from fleet.notify.transport import Request

US_EVENTS_URL = "https://events.pagerduty.com/v2/enqueue"

_MAX_SUMMARY = 1024
_MAX_FIELD = 255
_MAX_DETAIL = 10_000


def _target(url: str, routing_key: str) -> Target:
    base, _, query = url.partition("?")
    parameters = dict(parse_qsl(query))
    key_in_url = parameters.pop("routing_key", "")
    key = routing_key or key_in_url
    if not key:
        raise UserError("PagerDuty needs a routing key: an Events API v2 integration key.")
    if not re.fullmatch(r"[\w-]{1,255}", key, re.ASCII):
        raise UserError("That is not a PagerDuty routing key, which has 32 letters and digits.")
    rest = f"?{urlencode(parameters)}" if parameters else ""
    return Target((base or US_EVENTS_URL) + rest, key)


def _render(notice: Notice, secret: str, now: datetime) -> Request:
    (alert,) = notice.alerts
    key = alert.key if len(alert.key) <= _MAX_FIELD else sha256(alert.key.encode()).hexdigest()
    event = {
        "routing_key": secret,
        "event_action": "resolve" if notice.resolved else "trigger",
        "dedup_key": key,
        "payload": _payload(alert),
        "client": "Fleet",
        "client_url": alert.url,
    }
    return Request(msgspec.json.encode(event))


def _payload(alert: AlertRow) -> object:
    return {
        "summary": cut(one_line(f"{alert.rule}: {alert.summary}"), _MAX_SUMMARY),
        "source": cut(one_line(alert.subject), _MAX_FIELD) or "Fleet",
        "severity": alert.severity,
        "timestamp": alert.fired_at or alert.started_at,
        "class": alert.condition,
        "custom_details": {
            "summary": cut(alert.summary, _MAX_DETAIL),
            "project": alert.project,
            "cluster": alert.cluster,
        },
    }


KIND = Kind(
    label="PagerDuty",
    url_hint="Leave blank for a US account, or paste https://events.eu.pagerduty.com/v2/enqueue.",
    batches=one_each,
    render=_render,
    target=_target,
    opens_incidents=True,
)
