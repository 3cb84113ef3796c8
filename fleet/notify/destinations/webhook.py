"""JSON for a program, signed as Standard Webhooks."""

from base64 import b64encode
from dataclasses import replace
from datetime import datetime
from functools import partial
from secrets import token_bytes

import msgspec
from standardwebhooks import Webhook

from fleet.domain.notices import AlertRow, Notice
from fleet.notify.batches import by_size
from fleet.notify.kind import Kind
from fleet.notify.target import Target
from fleet.notify.text import cut
from fleet.notify.transport import Request

MAX_BYTES = 20_000

_ROOM_FOR_ALERTS = MAX_BYTES - 200


def new_signing_secret() -> str:
    return "whsec_" + b64encode(token_bytes(32)).decode()


def _target(url: str, routing_key: str) -> Target:
    return Target(url, new_signing_secret())


def _render(notice: Notice, secret: str, now: datetime) -> Request:
    body = msgspec.json.encode(
        {
            "type": "alert.resolved" if notice.resolved else "alert.firing",
            "timestamp": notice.timestamp,
            "data": {"alerts": [_item(alert) for alert in notice.alerts]},
        }
    )
    headers = {
        "webhook-id": notice.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(notice.id, now, body.decode()),
    }
    return Request(body, headers)


def _item(alert: AlertRow) -> AlertRow:
    """The alert as it is, unless it is too large even for a request of its own."""
    if len(msgspec.json.encode(alert)) <= _ROOM_FOR_ALERTS:
        return alert
    return replace(
        alert,
        rule=cut(alert.rule, 300),
        subject=cut(alert.subject, 300),
        summary=cut(alert.summary, 2000),
    )


KIND = Kind(
    label="Webhook",
    url_hint="Paste the URL of your own receiver, which will get signed JSON.",
    batches=partial(by_size, as_item=_item, limit=_ROOM_FOR_ALERTS),
    render=_render,
    target=_target,
    signs=True,
)
