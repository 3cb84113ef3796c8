import pytest

from tests.support import google
from tests.support.google import node
from tests.support.reference import reference


def test_every_reference_case_gets_its_status_and_cause(world, viewer):
    cases = reference("cases/node-status.json")
    world.fleet(
        *({**case["node"], "name": f"{google.CLUSTER}/nodes/n-{n}"} for n, case in enumerate(cases))
    )
    world.poll()
    for case, row in zip(cases, viewer.items("/nodes"), strict=True):
        assert row["status"] == case["status"], case["why"]
        assert row["cause"] == case.get("cause", row["cause"]), case["why"]


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("IDLE+DRAIN", "drained"),
        ("MIXED+DRAIN", "draining"),
        ("IDLE+NOT_RESPONDING", "down"),
        ("IDLE+CLOUD+POWERED_DOWN", "off"),
        ("DOWN+CLOUD+POWERED_DOWN", "down"),
        ("IDLE+DRAIN+POWER_DOWN", "off"),
        ("IDLE+DRAIN+POWERED_DOWN", "drained"),
        ("ALLOCATED+MAINTENANCE", "busy"),
        ("IDLE+INVALID_REG", "down"),
        ("COMPLETING+FAIL", "draining"),
        ("FUTURE", "off"),
        ("IDLE+REBOOT_ISSUED", "maintenance"),
        ("IDLE+DRAIN+POWERING_DOWN", "off"),
        ("IDLE+NOT_RESPONDING+POWERING_UP", "starting"),
        ("idle+drain", "drained"),
        ("IDLE+DYNAMIC_NORM", "idle"),
    ],
)
def test_slurm_flags_decide_the_status_and_are_shown_as_they_came(world, viewer, flags, status):
    world.fleet(node("n", flags))
    world.poll()
    row = viewer.item("/nodes")
    assert (row["status"], row["flags"]) == (status, flags.split("+"))


def test_a_node_in_three_partitions_counts_once(world, viewer):
    world.fleet(node("n", partitions=["x", "y", "z"]))
    world.poll()
    assert viewer.api("/nodes/histogram")["total"] == 1
    assert viewer.api("/nodes/histogram", partition="y")["total"] == 1
    assert viewer.item("/clusters")["gpus"] == 8
    assert [row["nodes"] for row in viewer.items("/nodes/breakdown", by="partition")] == [1, 1, 1]


def test_a_node_without_a_vm_keeps_its_gpus(world, viewer):
    world.fleet(node("n-1"), node("n-2", computeEngineDetails={}))
    world.poll()
    world.fleet(*(node(name, "DOWN", computeEngineDetails={}) for name in ["n-1", "n-2"]))
    world.poll(minutes=1)
    assert viewer.item("/clusters")["gpus_out"] == 16


def test_a_nul_byte_or_a_megabyte_in_a_reason_breaks_nothing(world, viewer):
    world.fleet(node("n-1", "DOWN", "a\0b \\u0000"), node("n-2", "DOWN", "x" * 2**20))
    world.poll()
    first, second = viewer.items("/nodes")
    assert first["reason"] == "a\ufffdb \\u0000"
    assert second["reason"] == "x" * 1999 + "…"


@pytest.mark.parametrize(
    ("fields", "flags", "status"),
    [
        ({"state": "CREATING"}, "IDLE", "starting"),
        ({"state": "UNPROVISIONED"}, "IDLE", "off"),
        ({"state": "SUSPENDING"}, "IDLE", "off"),
        ({"state": "DELETING"}, "IDLE", "off"),
        ({"state": "REPAIRING"}, "IDLE", "repairing"),
        ({"state": "SOMETHING_NEW"}, "IDLE", "unknown"),
        ({"runningJobs": True}, "DRAIN", "draining"),
        ({}, "IDLE+POWERING_UP", "starting"),
        ({}, "IDLE+NOT_RESPONDING+POWERING_DOWN", "off"),
        ({}, "IDLE+NOT_RESPONDING+POWERED_DOWN", "off"),
        ({"acceptingJobs": True}, "CLOUD", "idle"),
        ({"stateMessage": None, "computeEngineDetails": None}, "CLOUD", "up"),
    ],
)
def test_the_state_or_one_flag_is_enough_by_itself(world, viewer, fields, flags, status):
    world.fleet(node("n", flags, **fields))
    world.poll()
    assert (
        viewer.item("/nodes", state=f"failed,{fields.get('state', 'active')}")["status"] == status
    )
