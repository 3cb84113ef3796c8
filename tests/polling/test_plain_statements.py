"""Each database has its own way to write many rows, and all must store what the ORM would."""

import pytest

from fleet.store.models import Lustre, Node
from tests.support.google import lustre, node

AWKWARD = "a \"b\" 'c' \\n \\ %s 100% \t ü 🙂 null"


@pytest.mark.parametrize("count", [1, 40])
def test_a_node_is_stored_alike_whether_it_is_new_or_changed(world, count):
    names = [f"n-{number}" for number in range(count)]
    world.fleet(*(node(name, "DOWN", AWKWARD) for name in names))
    world.poll()
    stored = Node.objects.order_by("pk").values("name", "sort_key", "reason", "left", "joined")
    first = list(stored.all())
    world.fleet(*(node(name, "DRAIN", AWKWARD) for name in names))
    world.poll(minutes=1)
    assert list(stored.filter(status="drained")) == first
    assert {row["reason"] for row in first} == {AWKWARD}


def test_json_times_and_the_largest_number_survive_a_change(world):
    for capacity in (1, 2**63 - 1):
        changed = {"capacityGib": str(capacity), "createTime": "2026-01-01T05:30:00.000001+05:30"}
        world.lustres(lustre(labels={"team": AWKWARD}) | changed)
        world.poll(minutes=1)
    stored = Lustre.objects.get()
    assert (stored.labels, stored.capacity_gib) == ({"team": AWKWARD}, 2**63 - 1)
    assert stored.created_at.isoformat() == "2026-01-01T00:00:00.000001+00:00"
    assert stored.maintenance_start is None
