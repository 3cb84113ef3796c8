"""Google reports a node three times over. These are the ways in which the three cannot all hold."""

from fleet.domain.nodes import NodeFacts
from fleet.domain.status import slurm_flags

_STOPPED_VM = {"STOPPED", "SUSPENDED", "TERMINATED"}
_NOT_RUNNING = {"UNPROVISIONED", "SUSPENDED"}
_IN_SERVICE = {"IDLE", "ALLOCATED", "MIXED"}
_EXCUSES = {
    "DOWN",
    "DRAIN",
    "FAIL",
    "NOT_RESPONDING",
    "POWERED_DOWN",
    "POWERING_DOWN",
    "POWERING_UP",
}


def disagreement(node: NodeFacts) -> str:
    flags = slurm_flags(node.flags)
    if node.state == "ACTIVE" and node.vm_state in _STOPPED_VM:
        return f"The node is ACTIVE, but its VM is {node.vm_state}"
    if node.state in _NOT_RUNNING and node.vm_state == "RUNNING":
        return f"The node is {node.state}, but its VM is RUNNING"
    if "POWERED_DOWN" in flags and node.vm_state == "RUNNING":
        return "Slurm has the node POWERED_DOWN, but its VM is RUNNING"
    if node.state in {*_NOT_RUNNING, "FAILED"} and flags & _IN_SERVICE and not flags & _EXCUSES:
        return f"The node is {node.state}, but Slurm has it in service"
    return ""
