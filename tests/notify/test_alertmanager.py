import json
import re
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection

import pytest

from fleet.notify.kinds import KINDS
from fleet.notify.sender import Verdict
from tests.notify.samples import NOW, SUMMARY, alert, deliver, resolved, target_at

KIND = "alertmanager"


@pytest.fixture
def alertmanager(tmp_path):
    """The host and port of a real Alertmanager that notifies nobody."""
    config = tmp_path / "alertmanager.yml"
    config.write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    command = [
        "prometheus-alertmanager",
        f"--config.file={config}",
        f"--storage.path={tmp_path}",
        "--web.listen-address=127.0.0.1:0",
        "--cluster.listen-address=",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = (
                re.search(r"Listening on.*(127\.0\.0\.1:\d+)", each) for each in process.stderr
            )
            yield next(filter(None, lines))[1]
        finally:
            process.kill()


def active_alerts(address):
    with closing(HTTPConnection(address, timeout=10)) as connection:
        connection.request("GET", "/api/v2/alerts")
        return json.load(connection.getresponse())


def test_a_firing_alert_outlasts_three_missed_resends_and_keeps_its_labels(receiver):
    target = target_at(KIND, receiver.url)
    deliver(KIND, target, alert())
    deliver(KIND, target, resolved(alert(acknowledged_by="ada"), at=NOW + timedelta(hours=1)))

    (firing,), (ended,) = (request.json for request in receiver.requests)
    assert KINDS[KIND].resend_every == timedelta(minutes=1)
    assert datetime.fromisoformat(firing["endsAt"]) == NOW + timedelta(minutes=4)
    assert datetime.fromisoformat(ended["endsAt"]) == NOW + timedelta(hours=1)
    assert firing["labels"] == ended["labels"]


@pytest.mark.services
def test_a_real_alertmanager_shows_the_alert_firing_and_then_resolved(alertmanager):
    target, now = target_at(KIND, f"http://{alertmanager}"), datetime.now(UTC)
    row = alert(fired_at=now - timedelta(minutes=1))

    assert deliver(KIND, target, row, now=now).verdict is Verdict.DELIVERED
    (shown,) = active_alerts(alertmanager)
    assert shown["labels"]["alertname"] == "Capacity lost"
    assert shown["annotations"]["summary"] == SUMMARY
    assert shown["generatorURL"] == row.url

    assert deliver(KIND, target, resolved(row, at=now), now=now).verdict is Verdict.DELIVERED
    assert active_alerts(alertmanager) == []
