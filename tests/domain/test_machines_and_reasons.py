import re

import pytest

from fleet.domain import reasons
from fleet.domain.machines import gpu_count
from fleet.domain.status import likely_cause


@pytest.mark.parametrize(
    ("machine_type", "gpus"),
    [
        ("a3-ultragpu-8g", 8),
        ("a4x-highgpu-4g", 4),
        ("a4x-maxgpu-4g-metal", 4),
        ("a2-megagpu-16g", 16),
        ("g2-standard-32", 1),
        ("g2-standard-96", 8),
        ("g4-standard-384", 8),
        ("g4-standard-12", 0.25),
        ("ct5p-hightpu-4t", 0),
        ("n2-standard-8", 0),
    ],
)
def test_gpus_follow_from_the_machine_type(machine_type, gpus):
    assert gpu_count(machine_type) == gpus


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("Waiting for reservation: res1", "no_capacity"),
        ("Repair failed", "hardware"),
        ("NVRM: Xid79", "hardware"),
        ("train-gpu-3 is not responding", "unresponsive"),
        ("Instance terminated", "other"),
        ("", "other"),
    ],
)
def test_a_reason_suggests_a_cause(reason, cause):
    assert likely_cause(reason) == cause


def test_reasons_that_differ_only_in_numbers_are_one_but_xid_codes_are_not():
    counts = {"XID 79 on GPU 1": 2, "XID 79 on GPU 7": 2, "XID 48 on GPU 1": 3, "": 9}
    assert reasons.commonest(counts) == ("XID 79 on GPU #", 4)


def test_a_mask_finds_the_reasons_that_it_came_from():
    reason = "Bus (0x1f) [3] failed 12.5% #2"
    assert re.match(reasons.pattern(reasons.masked(reason)), reason)
