import pytest
from django.utils import timezone

from fleet.ingest.pruning import prune
from fleet.store.models import Census, Rollup, Silence, Source, Span
from tests.support import google
from tests.support.google import node, operation
from tests.support.world import at

FIRST_DAYS = {"from_": "2026-03-02", "to": "2026-03-06"}


@pytest.fixture
def pruned(world, viewer, settings):
    """Forty days of history, of which thirty are kept. Gives the first days' report from before."""
    settings.FLEET_RETENTION_DAYS = 30
    Source.objects.update(interval=5 * 86_400)
    Silence.objects.create(maintenance=True, starts_at=at(hours=1), ends_at=at(minutes=95))
    listed = operation("listed", at(), ended=at())
    world.operations(listed, operation("forgotten", at(), ended=at()), operation("running", at()))
    for days, flags in [
        (0, "IDLE"),
        (1, "DOWN"),
        (1, "IDLE"),
        (13, "IDLE"),
        (13, "DOWN"),
        (12, "IDLE"),
    ]:
        world.fleet(node("n-1", flags), node("n-2", "DOWN"))
        world.poll(days=days)
        world.operations(listed, operation("running", at()))
    before = viewer.item("/reports/availability", **FIRST_DAYS)
    list(prune(timezone.now()))
    return before


def test_daily_totals_outlive_the_detail(pruned, viewer):
    assert (Span.objects.count(), Census.objects.count()) == (2, 3)
    assert Rollup.objects.filter(width=3_600_000).count() <= 31 * 24
    assert viewer.item("/reports/availability", **FIRST_DAYS) == pruned
    assert pruned["planned_hours"] * 60 == 35
    assert len(viewer.items("/nodes/history")) == 41


@pytest.mark.parametrize(
    "question",
    [
        "reports/availability?by=node&from=2026-03-02&to=2026-03-06",
        "reports/availability?from=2026-03-03T05:00:00Z",
        "nodes?at=2026-03-03",
        "nodes/history?from=2026-03-03T00:00:00Z&to=2026-03-03T01:00:00Z",
    ],
)
def test_a_question_that_needs_pruned_detail_is_refused(pruned, viewer, question):
    response = viewer.get(f"/api/v1/{question}")
    assert response.status_code == 400
    assert "before 2026-03-12 has been pruned" in response.json()["detail"]


def test_the_earliest_kept_moment_is_still_exact(pruned, viewer):
    counts = viewer.api("/nodes/histogram", at="2026-03-12")["counts"]
    assert (counts["idle"], counts["down"]) == (1, 1)
    assert [row["status"] for row in viewer.items("/nodes", at="2026-03-12")] == ["idle", "down"]


def test_what_is_open_or_still_listed_is_kept(pruned, viewer):
    names = {
        row["name"].removeprefix(f"{google.REGION}/operations/")
        for row in viewer.items("/operations")
    }
    assert names == {"listed", "running"}
    assert viewer.item("/outages", node="n-2")["hours"] == 40 * 24
