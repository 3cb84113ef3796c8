"""A VM that both APIs list counts once: under Cluster Director, which says more about it."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from msgspec.structs import asdict

from fleet.domain.clusters import ClusterKind
from fleet.domain.names import name_part
from fleet.domain.nodes import Host, NodeListing
from fleet.ingest.events import record_replacements
from fleet.ingest.history import Instant
from fleet.ingest.node_changes import Change
from fleet.ingest.node_rows import load_rows
from fleet.ingest.nodes import remove_nodes
from fleet.store.bulk import batches
from fleet.store.models import Cluster, Event, Node


def without_twins(training: Cluster, listing: NodeListing, at: datetime) -> NodeListing:
    """The listing less the VMs that Cluster Director lists, which take over their topology."""
    nodes = {key: listing.unpack(packed) for key, packed in listing.packed.items()}
    by_vm = {node.name: node for node in nodes.values()}
    twins = list(_director_nodes(training, {vm: node.instance for vm, node in by_vm.items()}))
    for twin in twins:
        old = Host(twin.instance_id, twin.block, twin.sub_block, twin.host)
        new = by_vm[twin.vm].host.completed_by(old)
        pool = by_vm[twin.vm].placement.nodeset
        if (new, training.pk, pool) != (old, twin.shared_with_id, twin.shared_pool):
            _share(twin, training, pool, new)
            record_replacements(training, [(twin.pk, twin.name, old, new)], at)
    shared = {twin.vm for twin in twins}
    former = [pk for pk, vm in training.shared_nodes.values_list("pk", "vm") if vm not in shared]
    Node.objects.filter(pk__in=former).update(shared_with=None)
    own = {key: listing.packed[key] for key, node in nodes.items() if node.name not in shared}
    return NodeListing(own, listing.unpack)


def claim_twins(director: Cluster, changes: list[Change]) -> None:
    """Take VMs that are new to a Cluster Director cluster away from the training clusters."""
    arrived = {new.vm: new.instance for old, new in changes if not old or old.vm != new.vm}
    if not arrived:
        return
    nearby = Cluster.objects.filter(source=director.source_id, location=director.location)
    for training in nearby.filter(kind=ClusterKind.TRAINING, ended_at=None):
        twins = [
            row
            for row in load_rows(training, "name", list(arrived))
            if row.left is None and _same_zone(row.instance, arrived[row.name])
        ]
        if not twins:
            continue
        remove_nodes(training, twins, Instant.last_of(training))
        pools = dict(training.groups.values_list("pk", "nodeset"))
        for twin in twins:
            node = director.nodes.filter(vm=twin.vm, left=None).latest("pk")
            _share(node, training, pools[twin.group_id], twin.physical_host)
            node.events.add(*Event.objects.filter(nodes=twin.id))


def _share(node: Node, training: Cluster, pool: str, host: Host) -> None:
    Node.objects.filter(pk=node.pk).update(shared_with=training, shared_pool=pool, **asdict(host))


def _director_nodes(training: Cluster, instances: Mapping[str, str]) -> Iterator[Node]:
    for vms in batches(list(instances)):
        for node in Node.objects.filter(
            vm__in=vms,
            left=None,
            cluster__source=training.source_id,
            cluster__kind=ClusterKind.DIRECTOR,
            cluster__location=training.location,
        ):
            if _same_zone(node.instance, instances[node.vm]):
                yield node


def _same_zone(instance: str, other: str) -> bool:
    """A VM's name is unique within its zone, which is not always reported."""
    return len({name_part(instance, "zones"), name_part(other, "zones")} - {""}) <= 1
