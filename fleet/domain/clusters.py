"""A cluster as either API describes it.

Collections are keyed by id or sorted, so two configurations are equal whatever order Google
listed them in. Scripts are present only as digests.
"""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from fleet.domain.nodes import NodeListing, Placement
from fleet.domain.schedules import Schedule

HOME = "home directory"
"""Google does not say whether this is Lustre or Filestore: only a listed instance tells."""


class ClusterKind(StrEnum):
    DIRECTOR = "cluster_director"
    TRAINING = "vertex_training"


class NodeSet(Struct, frozen=True):
    machine_type: str = ""
    gpus: float = 0
    accelerator: str = ""
    zone: str = ""
    provisioning: str = ""
    reservations: tuple[str, ...] = ()
    max_duration: str = ""
    min_nodes: int = 0
    max_nodes: int = 0
    storage: tuple[str, ...] = ()
    boot_disk: str = ""
    image: str = ""
    startup_script: str = ""
    labels: dict[str, str] = {}
    settings: dict[str, str] = {}


class Partition(Struct, frozen=True):
    nodesets: tuple[str, ...] = ()
    settings: dict[str, str] = {}


class Network(Struct, frozen=True):
    network: str = ""
    subnetwork: str = ""


class Storage(Struct, frozen=True):
    kind: str
    resource: str


class LoginNodes(Struct, frozen=True):
    count: int = 0
    machine_type: str = ""
    zone: str = ""
    instances: tuple[str, ...] = ()
    storage: tuple[str, ...] = ()
    startup_script: str = ""


class ClusterConfig(Struct, frozen=True):
    description: str = ""
    labels: dict[str, str] = {}
    orchestrator: str = ""
    nodesets: dict[str, NodeSet] = {}
    partitions: dict[str, Partition] = {}
    default_partition: str = ""
    settings: dict[str, str] = {}
    prolog_scripts: tuple[str, ...] = ()
    epilog_scripts: tuple[str, ...] = ()
    login: LoginNodes | None = None
    networks: dict[str, Network] = {}
    storage: dict[str, Storage] = {}
    home_storage: str = ""
    backup: Schedule | None = None
    service_account: str = ""
    training_services: tuple[str, ...] = ()

    @property
    def lustres(self) -> set[str]:
        return {each.resource for each in self.storage.values() if each.kind == "lustre"}

    @property
    def mounts(self) -> dict[str, list[str]]:
        """Each Lustre instance that the cluster uses, and what mounts it."""
        users = {name: nodeset.storage for name, nodeset in sorted(self.nodesets.items())}
        users["login nodes"] = self.login.storage if self.login else ()
        mounts = {
            each.resource: [user for user, mounted in users.items() if key in mounted]
            for key, each in self.storage.items()
            if each.kind == "lustre"
        }
        if self.home_storage:
            mounts.setdefault(self.home_storage, []).append(HOME)
        return mounts

    @property
    def backed_up(self) -> set[str]:
        """A schedule that names no instance covers all that are attached to a node pool."""
        return set(self.backup.lustres or self.lustres) if self.backup else set()

    def placement(self, nodeset: str) -> Placement:
        spec = self.nodesets.get(nodeset, NodeSet())
        partitions = sorted(key for key, p in self.partitions.items() if nodeset in p.nodesets)
        return Placement(
            nodeset, spec.machine_type, spec.gpus, spec.provisioning, spec.zone, tuple(partitions)
        )


class ClusterEvent(Struct, frozen=True):
    time: datetime
    type: str
    message: str


class ClusterFacts(Struct, frozen=True):
    name: str
    config: ClusterConfig
    uid: str = ""
    created_at: datetime | None = None
    reconciling: bool = False
    state: str = ""
    detail: str = ""
    error: str = ""
    nodes: NodeListing | None = None
    """A training cluster carries its nodes; None when this reply left them out."""
    events: tuple[ClusterEvent, ...] = ()
