import pytest
from hypothesis import given
from hypothesis import strategies as st

from fleet.domain.errors import UserError
from fleet.domain.hostlist import expand, fold, is_hostlist
from fleet.domain.names import natural_key


@pytest.mark.parametrize(
    ("names", "hostlist"),
    [
        (["n-09", "n-10"], "n-[09-10]"),
        (["n-9", "n-10", "n-12"], "n-[9-10,12]"),
        (["login"], "login"),
        (["c-0-195"], "c-0-195"),
        (["c-0-195", "c-0-196", "c-1-2", "login"], "c-0-[195-196],c-1-2,login"),
        (["n1", "n01"], "n[1,01]"),
    ],
)
def test_names_fold_as_slurm_writes_them(names, hostlist):
    assert fold(names) == hostlist
    assert expand(hostlist) == names


@given(st.sets(st.from_regex(r"[ab](-[01])?-?[0-9]{0,3}", fullmatch=True), max_size=40))
def test_expanding_gives_back_what_was_folded(names):
    assert sorted(expand(fold(names))) == sorted(names)


def test_several_brackets_multiply():
    assert expand("r[1-2]n[ 1, 3 ] x") == ["r1n1", "r1n3", "r2n1", "r2n3", "x"]


@pytest.mark.parametrize(
    ("hostlist", "cause"),
    [
        ("n[0-999999999999]", "limit of 10,000"),
        ("a[0-999]b[0-999]", "limit of 10,000"),
        ("n[3-1]", "3-1"),
        ("n[1-", "bracket"),
    ],
)
def test_a_bad_hostlist_is_refused_with_its_cause(hostlist, cause):
    with pytest.raises(UserError, match=cause):
        expand(hostlist)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a-[1-3]", True), ("a-1,a-2", True), ("a-1\na-2", True), ("XID 79", False), ("a-1", False)],
)
def test_a_search_is_a_hostlist_only_if_it_names_several_nodes(text, expected):
    assert is_hostlist(text) is expected


def test_numbers_in_names_sort_by_value():
    names = ["gpu", "gpu-2", "gpu-10", "gpu-10-a", "gpu-100", "gpu-a"]
    assert sorted(set(names), key=natural_key) == names
