"""Which addresses Fleet may send to. Nothing here touches the network."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from fleet.domain.errors import UserError

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]

NOT_PUBLIC = (
    "The destination's address is not public. To reach it, add its network to FLEET_WEBHOOK_ALLOW."
)
LINK_LOCAL = "The destination's address is link-local, which even FLEET_WEBHOOK_ALLOW cannot allow."

_LOOPBACK = (IPv4Address("127.0.0.1"), IPv6Address("::1"))
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/32")
# Not public, although `is_global` says so in some versions of Python.
_SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/4", "2002::/16", "3fff::/20")
]


def refusal(address: Address, allow: Networks) -> str | None:
    """Why the address may not be reached, or None if it may."""
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if _leads_to_link_local(address):
        return LINK_LOCAL
    if _is_public(address) or any(address in network for network in allow):
        return None
    return NOT_PUBLIC


def permitted(addresses: Sequence[Address], allow: Networks) -> list[Address]:
    """Those of a host's addresses that may be reached. Raises UserError if all are refused."""
    refusals = {address: refusal(address, allow) for address in addresses}
    if refusals and all(refusals.values()):
        raise UserError(refusals[addresses[0]])
    return [address for address, reason in refusals.items() if reason is None]


def evident_addresses(host: str) -> Sequence[Address]:
    """The addresses that a host is known to have without asking DNS."""
    host = host.rstrip(".")
    if host.rpartition(".")[2] == "localhost":
        return _LOOPBACK
    with suppress(ValueError):
        return [ip_address(host)]
    with suppress(OSError):
        # Resolvers also take spellings such as 127.1 and 0x7f000001.
        return [IPv4Address(socket.inet_aton(host))]
    return []


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not any(address in network for network in _SPECIAL)


def _leads_to_link_local(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return IPv4Address(address.packed[-4:]).is_link_local
        if address.sixtofour:
            return address.sixtofour.is_link_local
    return address.is_link_local
