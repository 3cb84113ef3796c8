"""The guard's decisions. Nothing here opens a connection."""

from ipaddress import ip_address, ip_network

import pytest

from fleet.domain.errors import UserError
from fleet.notify.guard import LINK_LOCAL, NOT_PUBLIC, permitted, refusal

EVERYTHING = [ip_network("0.0.0.0/0"), ip_network("::/0")]


@pytest.mark.parametrize("address", ["8.8.8.8", "2600:1900::1", "::ffff:8.8.8.8"])
def test_a_public_address_is_permitted(address):
    assert refusal(ip_address(address), []) is None


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.0.0.1", "100.64.0.1", "127.0.0.1", "172.16.0.1", "192.0.0.100"),
        *("192.168.0.1", "198.18.0.1", "224.0.1.1", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "fd00::1", "fec0::1", "ff0e::1", "::10.0.0.1", "::ffff:100.64.0.1"),
        *("64:ff9b::10.0.0.1", "2002:a00:1::", "2001::1"),
    ],
)
def test_any_other_address_is_refused_unless_allowed(address):
    assert refusal(ip_address(address), []) == NOT_PUBLIC
    assert refusal(ip_address(address), EVERYTHING) is None


@pytest.mark.parametrize(
    "address",
    ["169.254.0.1", "fe80::1%eth0", "::ffff:169.254.0.1", "64:ff9b::169.254.0.1", "2002:a9fe:1::"],
)
def test_link_local_cannot_be_allowed(address):
    assert refusal(ip_address(address), EVERYTHING) == LINK_LOCAL


def test_each_address_of_a_host_is_judged_by_itself():
    inside, outside = ip_address("10.1.0.1"), ip_address("10.2.0.1")
    allow = [ip_network("10.1.0.0/16")]

    assert permitted([outside, inside], allow) == [inside]
    with pytest.raises(UserError, match="FLEET_WEBHOOK_ALLOW"):
        permitted([outside], allow)
