import pytest

from fleet.notify.kinds import KINDS
from tests.notify.samples import ROUTING_KEY, alert, deliver, resolved, target_at

KIND = "pagerduty"


def test_each_alert_is_an_event_of_its_own():
    assert KINDS[KIND].batches([alert(1), alert(2)]) == [(alert(1),), (alert(2),)]


@pytest.mark.parametrize("key", ["episode-1", "k" * 300], ids=["short", "long"])
def test_a_resolve_repeats_both_keys_of_its_trigger(receiver, key):
    target, row = target_at(KIND, receiver.url), alert(key=key, summary="x" * 2000)
    deliver(KIND, target, row)
    deliver(KIND, target, resolved(row))

    trigger, resolve = (request.json for request in receiver.requests)
    assert (trigger["event_action"], resolve["event_action"]) == ("trigger", "resolve")
    assert trigger["routing_key"] == resolve["routing_key"] == ROUTING_KEY
    assert trigger["dedup_key"] == resolve["dedup_key"]
    assert len(trigger["dedup_key"]) <= 255
    assert len(trigger["payload"]["summary"]) <= 1024
