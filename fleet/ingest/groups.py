from msgspec.structs import asdict

from fleet.domain.nodes import Placement
from fleet.store.models import Cluster, NodeGroup


class Groups:
    """Finds or creates the group for each node of a cluster."""

    def __init__(self, cluster: Cluster, listed: list[Placement]) -> None:
        self._cluster = cluster
        self._placements = {group.pk: group.placement for group in cluster.groups.order_by("pk")}
        self._ids = {placement: pk for pk, placement in self._placements.items()}
        self._peers = {p.nodeset: p for p in [*self._ids, *listed] if p.machine_type}
        self._resolved: dict[tuple[Placement, int | None], int] = {}

    def id_for(self, listed: Placement, previous_group: int | None) -> int:
        key = (listed, previous_group)
        if key not in self._resolved:
            placement = self._completed(listed, previous_group)
            if placement not in self._ids:
                group = NodeGroup.objects.create(cluster=self._cluster, **asdict(placement))
                self._ids[placement] = group.pk
            self._resolved[key] = self._ids[placement]
        return self._resolved[key]

    def _completed(self, placement: Placement, previous_group: int | None) -> Placement:
        """Fill what Google left out from the node's past, its configuration, then its peers."""
        if previous_group is not None:
            placement = placement.completed_by(self._placements[previous_group])
        if placement.machine_type and placement.provisioning and placement.zone:
            return placement
        placement = placement.completed_by(self._cluster.config.placement(placement.nodeset))
        peer = self._peers.get(placement.nodeset) if placement.nodeset else None
        return placement.completed_by(peer) if peer else placement
