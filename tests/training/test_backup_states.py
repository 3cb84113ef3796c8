import pytest

from fleet.queries.backups import BackupFilter, at_risk, list_backups
from fleet.queries.paging import every_row
from tests.support import google
from tests.support.google import export, lustre, training
from tests.support.world import at

AT_THIRTEEN = {"startTime": {"hours": 13}}
YESTERDAY = export(at(hours=-23))


@pytest.fixture
def scheduled(world):
    """A daily backup of `fs` at 13:00, an hour after the clock starts."""
    world.lustres(lustre())
    world.training(training(lustres=["fs"], export=AT_THIRTEEN))
    world.exports(YESTERDAY)
    world.poll()
    return world


@pytest.mark.parametrize(
    ("today", "state"),
    [
        (export(at(hours=1)), "verified"),
        (export(at(minutes=1)), "verified"),
        (export(at(hours=1), done=False), "running"),
        (export(at(hours=1), failed=2), "failed"),
        (export(at(hours=1), error={"code": 13, "message": "Aborted"}), "failed"),
        (export(at(hours=1), bucket="vault-2"), "missed"),
        (export(at(hours=1), instance="other"), "missed"),
        (export(at(minutes=-1)), "missed"),
    ],
)
def test_the_latest_run_gives_the_state(scheduled, viewer, today, state):
    scheduled.exports(YESTERDAY, today)
    scheduled.poll(hours=7)
    assert viewer.item("/backups")["state"] == state
    assert viewer.item("/backups", state=state.upper(), cluster="t")[
        "lustre"
    ] == google.lustre_name("fs")


def test_a_run_has_six_hours_to_start(scheduled, viewer):
    scheduled.poll(hours=6, minutes=59)
    assert viewer.item("/backups")["state"] == "verified"
    scheduled.poll(minutes=1)
    assert viewer.item("/backups")["state"] == "missed"
    assert "fs missed" in viewer.text("/")


def test_a_retry_that_succeeds_verifies_the_run(scheduled, viewer):
    scheduled.exports(export(at(hours=1), failed=1), export(at(hours=2)))
    scheduled.poll(hours=3)
    row = viewer.item("/backups")
    assert (row["state"], row["last_good_export"]) == ("verified", at(hours=2))


def test_a_run_is_not_missed_while_exports_cannot_be_listed(scheduled, viewer):
    scheduled.fail("unavailable", "lustre.*operations")
    scheduled.poll(hours=8)
    assert viewer.item("/backups")["state"] == "unverified"


def test_a_run_is_not_missed_if_google_may_have_forgotten_it_during_a_pause(scheduled, viewer):
    scheduled.exports()
    scheduled.poll(hours=8)
    assert viewer.item("/backups")["detail"] == "No export was seen, but Fleet was not watching."


def test_a_run_from_before_the_first_poll_is_not_missed(world, viewer):
    world.lustres(lustre())
    world.training(training(lustres=["fs"], export=AT_THIRTEEN))
    world.exports(export(at(hours=-47)))
    world.poll()
    assert viewer.item("/backups")["state"] == "unverified"


def test_a_schedule_whose_exports_were_never_seen_stays_unverified(world, viewer):
    world.lustres(lustre())
    world.training(training(lustres=["fs"], export=AT_THIRTEEN))
    world.exports(export(at(hours=-23), bucket="elsewhere"))
    world.poll()
    world.poll(days=3)
    assert viewer.item("/backups")["state"] == "unverified"


def test_instances_that_nothing_covers_and_schedules_that_cover_nothing(world, viewer):
    scratch = {"scratch": {"config": {"existingLustre": {"lustre": google.lustre_name("scratch")}}}}
    world.clusters(google.cluster(storageResources=scratch))
    world.lustres(lustre("orphan"))
    world.training(training(export={}))
    world.poll()
    assert [(row["lustre"], row["cluster"], row["state"]) for row in viewer.items("/backups")] == [
        (None, google.TRAINING, "empty"),
        (google.lustre_name("orphan"), None, "unscheduled"),
        (google.lustre_name("scratch"), google.CLUSTER, "unscheduled"),
    ]


def test_a_reference_by_project_number_joins_the_instance(world, viewer):
    world.lustres(lustre())
    world.training(
        training(lustres=["projects/42/locations/us-central1-a/instances/fs"], export={})
    )
    world.poll()
    assert viewer.item("/backups")["lustre"] == google.lustre_name("fs")
    assert "Mounted by t a4" in viewer.text(f"/lustre/{viewer.item('/lustre')['id']}")


@pytest.mark.parametrize(("exports", "state"), [([], "unscheduled"), ([YESTERDAY], "verified")])
def test_only_its_exports_show_that_a_home_directory_is_covered(world, viewer, exports, state):
    home = {"slurmSpec": {"homeDirectoryStorage": google.lustre_name("fs")}}
    world.lustres(lustre())
    world.training(training(export=AT_THIRTEEN, orchestratorSpec=home))
    world.exports(*exports)
    world.poll()
    assert viewer.item("/backups", lustre="fs")["state"] == state


@pytest.mark.parametrize(
    ("start", "time", "next_run"),
    [
        ({"startTime": {}}, "00:00", at(hours=12)),
        ({"startTime": {"hours": 24}}, "24:00", at(hours=12)),
        ({}, None, None),
    ],
)
def test_midnight_is_a_time_and_no_time_is_unknown(world, viewer, start, time, next_run):
    world.training(training(lustres=["fs"], export=start))
    world.poll()
    row = viewer.item("/backups")
    assert (row["time"], row["next_run"], len(row["days"])) == (time, next_run, 7)


@pytest.mark.parametrize(("minutes", "hours", "collides"), [(30, 13, True), (0, 18, False)])
def test_two_schedules_close_together_on_one_instance_collide(
    world, viewer, minutes, hours, collides
):
    second = training(
        "u", lustres=["fs"], export={"startTime": {"hours": hours, "minutes": minutes}}
    )
    world.training(training(lustres=["fs"], export=AT_THIRTEEN), second)
    world.poll()
    assert viewer.item("/backups", cluster="u")["collides_with"] == [google.TRAINING] * collides
    for cluster in ("", "u"):
        shown = every_row(list_backups, BackupFilter(cluster=cluster), world.wait())
        assert len(at_risk(shown)) == collides


def test_the_calendar_shows_local_time_on_both_sides_of_daylight_saving(scheduled, viewer):
    viewer.cookies["fleet_zone"] = "America/New_York"
    page = viewer.text("/backups", week="2026-03-05")
    assert "Sat 7 Mar 08:00 t scheduled Sun 8 Mar 09:00 t scheduled" in page
    assert "Times in America/New_York" in page


def test_the_calendar_shows_outcomes_and_maintenance(scheduled, viewer):
    window = {"startTime": at(days=1), "endTime": at(days=1, hours=4)}
    scheduled.lustres(lustre(upcomingMaintenanceSchedule=window))
    scheduled.poll(minutes=1)
    page = viewer.text("/backups")
    assert "Sun 1 Mar 13:00 t verified" in page
    assert "Tue 3 Mar 12:00 fs maintenance until 16:00" in page


def test_exports_are_kept_after_google_forgets_them(scheduled, viewer):
    scheduled.exports()
    scheduled.poll(minutes=1)
    row = viewer.item("/lustre/exports", lustre="fs")
    assert (row["state"], row["bytes_copied"], row["objects_copied"]) == ("succeeded", 2048, 3)


def test_a_backup_is_stale_while_its_exports_cannot_be_listed(scheduled, viewer):
    assert not viewer.item("/backups")["stale"]
    scheduled.wait(minutes=4)
    assert viewer.item("/backups", location="us-central1-a", project="42")["stale"]


def test_a_project_number_that_vertex_never_revealed_still_joins(world, viewer):
    reference = {"lustre": {"lustre": "projects/42/locations/us-central1-a/instances/fs"}}
    world.clusters(google.cluster(storageResources={"fs": reference}))
    world.lustres(lustre())
    world.poll()
    assert viewer.item("/backups")["cluster"] == google.CLUSTER


def test_an_instance_is_not_verified_by_the_exports_of_one_that_had_its_name(scheduled, viewer):
    scheduled.lustres(lustre(createTime=at(minutes=1)))
    scheduled.poll(minutes=2)
    row = viewer.item("/backups")
    assert (row["state"], row["last_good_export"]) == ("unverified", None)
    scheduled.exports(YESTERDAY, export(at(minutes=3), failed=1))
    scheduled.poll(minutes=2)
    row = viewer.item("/backups")
    assert (row["state"], row["last_good_export"]) == ("failed", None)
