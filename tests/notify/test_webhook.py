from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from fleet.notify.destinations.webhook import new_signing_secret
from fleet.notify.kinds import KINDS
from tests.notify.samples import NOW, alert, deliver, resolved, target_at

KIND = "webhook"


def test_the_standard_verifier_accepts_our_signature_with_the_right_secret_only(receiver):
    target, row = target_at(KIND, receiver.url), alert(summary="Nœud en panne 🔥")
    deliver(KIND, target, row, now=datetime.now(UTC))

    (request,) = receiver.requests
    assert Webhook(target.secret).verify(request.body, dict(request.headers)) == {
        "type": "alert.firing",
        "timestamp": "2026-03-01T03:00:00.123456Z",
        "data": {"alerts": [msgspec.to_builtins(row)]},
    }
    with pytest.raises(WebhookVerificationError):
        Webhook(new_signing_secret()).verify(request.body, dict(request.headers))


def test_a_retry_keeps_the_id_and_body_and_renews_the_timestamp(receiver):
    target = target_at(KIND, receiver.url)
    deliver(KIND, target)
    deliver(KIND, target, now=NOW + timedelta(seconds=9))

    first, second = receiver.requests
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)
    assert int(second.headers["webhook-timestamp"]) - int(first.headers["webhook-timestamp"]) == 9


def test_a_resolved_notice_has_its_own_type(receiver):
    deliver(KIND, target_at(KIND, receiver.url), resolved(alert()))

    assert receiver.requests[0].json["type"] == "alert.resolved"


def test_alerts_are_split_only_when_a_request_is_full(receiver):
    full, _ = KINDS[KIND].batches([alert(number) for number in range(60)])
    deliver(KIND, target_at(KIND, receiver.url), *full)

    (request,) = receiver.requests
    assert len(request.json["data"]["alerts"]) == len(full)
    assert 19_000 < len(request.body) < 20_000
