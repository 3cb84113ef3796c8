import pytest

from fleet.domain.feeds import FeedKind
from fleet.gcp import client
from fleet.store.models import Feed
from tests.support import google
from tests.support.database import writes
from tests.support.google import job, lustre
from tests.support.world import at


def states(viewer):
    return {row["display_name"]: row["state"] for row in viewer.items("/jobs")}


def test_finished_jobs_cost_nothing_after_the_first_poll(world, viewer, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 5)
    world.jobs(*(job(n, at(days=-1), "SUCCEEDED") for n in range(120)))
    world.poll()
    assert len(states(viewer)) == 120
    world.simulator.requests.clear()
    with writes() as tables:
        world.poll(minutes=1)
    assert sum("customJobs" in path for path in world.simulator.requests) == 2
    assert "job" not in tables


def test_jobs_that_end_between_polls_get_their_final_state(world, viewer):
    world.jobs(job(1, at(days=-1)), job(2, at(days=-1)), job(3, at(days=-1)))
    world.poll()
    world.jobs(job(1, at(days=-1), "FAILED"), job(3, at(days=-1)), job(4, at(hours=1), "EXPIRED"))
    world.poll(hours=2)
    assert states(viewer) == {
        "job-1": "failed",
        "job-2": "deleted",
        "job-3": "running",
        "job-4": "expired",
    }
    assert viewer.item("/jobs", state="open")["name"] == f"{google.REGION}/customJobs/3"


def test_a_failed_lookup_does_not_end_a_job(world, viewer):
    world.jobs(job(1, at(days=-1)))
    world.poll()
    world.jobs()
    world.fail("unavailable", "customJobs/1")
    world.poll(minutes=1)
    assert states(viewer) == {"job-1": "running"}


@pytest.mark.parametrize(
    ("scheduling", "left", "restarts"),
    [
        ({}, 7 * 86_400 - 600, "worker"),
        ({"timeout": "1800s", "restartJobOnWorkerRestart": True}, 1200, "whole_job"),
        ({"timeout": "60s", "restartJobOnWorkerRestart": True, "disableRetries": True}, 0, "never"),
    ],
)
def test_time_left_and_restart_policy(world, viewer, scheduling, left, restarts):
    world.jobs(job(1, at(minutes=-10), spec={"scheduling": scheduling}))
    world.poll()
    row = viewer.item("/jobs", state="JOB_STATE_RUNNING")
    assert (row["seconds_left"], row["restarts"], row["gpus"]) == (left, restarts, 16)


@pytest.mark.parametrize(
    ("ip", "network", "instance", "problem"),
    [
        ("10.0.0.2", "", "fs", ""),
        ("10.0.0.3", "", "stopped", "The instance is stopped"),
        ("10.0.0.9", "", None, "Matches no instance"),
        ("10.0.0.4", "projects/42/global/networks/blue", "twin-blue", ""),
        ("10.0.0.4", "", None, "Matches several instances"),
    ],
)
def test_mounts_resolve_to_instances_or_are_flagged(world, viewer, ip, network, instance, problem):
    twins = [lustre(f"twin-{colour}", "10.0.0.4", network=colour) for colour in ("red", "blue")]
    world.lustres(lustre(), lustre("stopped", "10.0.0.3", "STOPPED"), *twins)
    world.jobs(job(1, at(), mount_ip=ip, spec={"network": network}))
    world.poll()
    [mount] = viewer.item("/jobs")["lustre_mounts"]
    assert mount["mount_path"] == "/mnt/lustre/data"
    assert (mount["lustre"], mount["problem"]) == (
        instance and google.lustre_name(instance),
        problem,
    )
    for row in viewer.items("/lustre"):
        assert ("job-1" in viewer.text(f"/lustre/{row['id']}")) == (row["name"] == mount["lustre"])


def test_pages_of_an_instances_jobs_are_full_although_another_shares_its_address(world, viewer):
    world.lustres(*(lustre(colour, "10.0.0.4", network=colour) for colour in ("red", "blue")))
    world.jobs(
        *(
            job(n, at(minutes=-n), mount_ip="10.0.0.4", spec={"network": colour})
            for n, colour in enumerate(["blue", "blue", "", "red", "blue", "red"])
        )
    )
    world.poll()
    page = viewer.api("/jobs", lustre="red", limit=2)
    assert ([row["display_name"] for row in page["items"]], page["next"]) == (
        ["job-3", "job-5"],
        None,
    )


def test_the_backlog_starts_again_when_its_page_token_has_expired(world, viewer):
    world.jobs(job(1, at(days=-1), "SUCCEEDED"))
    expired = {"since": at(), "token": "expired", "slices": "1"}
    Feed.objects.filter(kind=FeedKind.JOBS).update(cursor=expired)
    world.poll()
    world.poll(minutes=1)
    assert states(viewer) == {"job-1": "succeeded"}
