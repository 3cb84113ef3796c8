import io
from datetime import timedelta

import pytest
from django.core.management import call_command

from fleet.actions.sources import remove_source
from fleet.domain.errors import UserError
from fleet.domain.roles import COMMAND_LINE
from fleet.simulator import SECRET_MARKER, Simulator, StoryCloud
from fleet.store.models import Source
from tests.support import google
from tests.support.database import everything_stored
from tests.support.google import node
from tests.support.trace import line
from tests.support.world import START

CLUSTERS = line(
    START - timedelta(hours=1), f"{google.REGION}/clusters", {"clusters": [google.cluster()]}
)


def nodes_line(minutes_ago, flags, **more):
    body = {"nodes": [node("n", flags)], **more}
    return line(START - timedelta(minutes=minutes_ago), f"{google.CLUSTER}/nodes", body)


def run(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


@pytest.fixture
def replay(tmp_path, db, clock):
    def load(text, *options):
        (tmp_path / "recording").write_bytes(text.encode())
        return run("replay", tmp_path / "recording", *options)

    return load


@pytest.mark.django_db(transaction=True)
def test_a_recording_holds_no_secrets_and_replays_to_the_same_fleet(settings, admin, tmp_path):
    def fleet():
        paths = ("/nodes", "/operations", "/backups", "/jobs", "/events", "/configurations")
        rows = [row for path in paths for row in admin.items(path, limit=1000)]
        ids = ("id", "lustre_id", "nodes", "lustre_mounts")
        return sorted(repr({k: v for k, v in row.items() if k not in ids}) for row in rows)

    with Simulator(StoryCloud(now=START), max_page_size=50) as simulator:
        settings.FLEET_GOOGLE_ENDPOINT = simulator.endpoint
        run("source", "add", "acme-training")
        run("record", tmp_path / "recording")
    assert SECRET_MARKER not in (tmp_path / "recording").read_text()
    live = fleet()
    remove_source(COMMAND_LINE, "acme-training", purge=True)
    run("replay", tmp_path / "recording")
    assert fleet() == live
    assert admin.item("/sources")["paused"]


@pytest.mark.parametrize("then", [[], [google.cluster(createTime=google.stamp(START))]])
def test_replaying_twice_changes_nothing(replay, then):
    gone = line(START, f"{google.REGION}/clusters", {"clusters": then})
    recording = CLUSTERS + nodes_line(3, "IDLE") + nodes_line(2, "DOWN") + gone
    assert replay(recording) == "Loaded 4 listings.\n"
    before = everything_stored()
    assert "Skipped 4" in replay(recording)
    assert everything_stored() == before


@pytest.mark.parametrize(
    ("options", "down", "unknown"), [([], 0, 0.5), (["--interval", "600"], 0.5, 0)]
)
def test_the_interval_decides_what_is_unknown(replay, viewer, options, down, unknown):
    replay(CLUSTERS + nodes_line(30, "DOWN") + nodes_line(0, "IDLE"), *options)
    row = viewer.item("/reports/availability")
    assert (row["down_hours"], row["unknown_hours"]) == (down, unknown)


def test_a_bom_windows_line_ends_and_blank_lines_make_no_difference(replay):
    recording = "\ufeff" + CLUSTERS + "\n  \n" + nodes_line(1, "IDLE")
    assert replay(recording.replace("\n", "\r\n")) == "Loaded 2 listings.\n"


def test_the_last_of_several_listings_at_one_instant_counts(replay, viewer):
    replay(CLUSTERS + nodes_line(2, "DOWN") + nodes_line(1, "IDLE") + nodes_line(1, "DOWN"))
    assert viewer.item("/outages")["end"] is None


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (nodes_line(1, "IDLE")[:-20], "line 3: "),
        (nodes_line(9, "IDLE"), "line 3: it is older than line 2"),
        (nodes_line(1, "IDLE", nextPageToken="more"), "line 3: the listing is not complete"),
        (
            nodes_line(1, "IDLE").replace("clusters/a/", "clusters/b/"),
            "line 3: no earlier line lists",
        ),
        (nodes_line(1, "IDLE").replace('/nodes", ', '/pods", '), "line 3: its URL"),
        (nodes_line(1, "IDLE").replace("Z", ""), "line 3: .*timezone"),
        (line(START, f"{google.CLUSTER}/nodes", {"nodes": "many"}), "line 3: Expected `array`"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_loaded(replay, bad, cause):
    with pytest.raises(UserError, match=cause):
        replay(CLUSTERS + nodes_line(2, "IDLE") + bad)
    assert not Source.objects.exists()
