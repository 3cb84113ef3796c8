from collections.abc import Iterable

import msgspec

from fleet.domain.feeds import Api
from fleet.domain.machines import gpu_count
from fleet.domain.names import short_name
from fleet.domain.nodes import NodeFacts, NodeListing, Placement
from fleet.domain.status import OUT, node_status, slurm_flags
from fleet.gcp.methods import Method
from fleet.gcp.wire import Id, Message, Name, Page, node_listing, provisioning, text


class _Slurm(Message):
    states: tuple[str, ...] = ()
    nodeset: Id = ""
    partitions: tuple[str, ...] = ()
    reason: str = ""
    comment: str = ""


class _Vm(Message):
    instance: Id = ""
    machine_type: Id = ""
    state: Id = ""


class _Node(Message):
    """Leaves out updateTime, which can change at every poll while nothing else does."""

    name: Name
    state: Id = ""
    state_message: str = ""
    zone: Id = ""
    provisioning_model: Id = ""
    accepting_jobs: bool = False
    running_jobs: bool = False
    slurm_details: _Slurm = msgspec.field(default_factory=_Slurm)
    compute_engine_details: _Vm = msgspec.field(default_factory=_Vm)


class NodePage(Page):
    nodes: tuple[_Node, ...] = ()


_unpack = msgspec.msgpack.Decoder(_Node).decode


def _describe(packed: bytes) -> NodeFacts:
    node = _unpack(packed)
    slurm, vm = node.slurm_details, node.compute_engine_details
    status = node_status(
        node.state.upper(),
        slurm_flags(slurm.states),
        running_jobs=node.running_jobs,
        accepting_jobs=node.accepting_jobs,
    )
    machine_type = short_name(vm.machine_type)
    message = text(node.state_message)
    return NodeFacts(
        name=short_name(node.name),
        placement=Placement(
            nodeset=slurm.nodeset,
            machine_type=machine_type,
            gpus=gpu_count(machine_type),
            provisioning=provisioning(node.provisioning_model),
            zone=short_name(node.zone),
            partitions=tuple(sorted(set(slurm.partitions))),
        ),
        status=status,
        state=node.state,
        vm_state=vm.state,
        flags=slurm.states,
        reason=text(slurm.reason) or (message if status in OUT else ""),
        message=message,
        comment=text(slurm.comment),
        instance=vm.instance,
    )


def _read(pages: Iterable[NodePage], parent: str) -> NodeListing:
    return node_listing(((node.name, node) for page in pages for node in page.nodes), _describe)


LIST = Method(
    Api.DIRECTOR,
    "projects/*/locations/*/clusters/*/nodes",
    "hypercomputecluster.nodes.list",
    NodePage,
    _read,
)
