from collections.abc import Callable, Mapping
from dataclasses import dataclass

from msgspec import Struct

from fleet.domain.status import Status


class Placement(Struct, frozen=True):
    """What a node is and where it sits. Nodes that share a placement are counted together."""

    nodeset: str = ""
    machine_type: str = ""
    gpus: float = 0
    provisioning: str = ""
    zone: str = ""
    partitions: tuple[str, ...] = ()

    def completed_by(self, known: "Placement") -> "Placement":
        """Google leaves out the VM's details while a node has no VM, but it is the same node."""
        machine = self if self.machine_type else known
        return Placement(
            self.nodeset or known.nodeset,
            machine.machine_type,
            machine.gpus,
            self.provisioning or known.provisioning,
            self.zone or known.zone,
            self.partitions,
        )


class Host(Struct, frozen=True):
    """Where a VM physically runs. Only training clusters report it."""

    instance_id: str = ""
    block: str = ""
    sub_block: str = ""
    host: str = ""

    def completed_by(self, known: "Host") -> "Host":
        """A node between two VMs reports neither, and a replacement shows only against the last."""
        place = self if self.host or self.sub_block or self.block else known
        return Host(self.instance_id or known.instance_id, place.block, place.sub_block, place.host)


class NodeFacts(Struct, frozen=True):
    name: str
    placement: Placement
    status: Status
    state: str = ""
    vm_state: str = ""
    flags: tuple[str, ...] = ()
    reason: str = ""
    message: str = ""
    comment: str = ""
    instance: str = ""
    host: Host = Host()


@dataclass(frozen=True)
class NodeListing:
    """A complete listing, kept packed so that only the nodes that changed cost anything more."""

    packed: Mapping[int, bytes]
    """Each node's kept fields, by their fingerprint."""
    unpack: Callable[[bytes], NodeFacts]
