from collections.abc import Iterable

from msgspec import field

from fleet.domain import clusters
from fleet.domain.feeds import Api
from fleet.domain.machines import gpu_count
from fleet.domain.names import name_part, short_name
from fleet.gcp.methods import Method
from fleet.gcp.wire import Count, Message, Name, Page, Time, digest, text


class _Instances(Message):
    machine_type: str = ""
    zone: str = ""
    max_duration: str = ""
    reservation: str = ""
    reservation_block: str = ""
    reservation_sub_block: str = ""


class _ComputeConfig(Message):
    new_reserved_instances: _Instances | None = None
    new_spot_instances: _Instances | None = None
    new_on_demand_instances: _Instances | None = None
    new_flex_start_instances: _Instances | None = None

    def chosen(self) -> tuple[str, _Instances]:
        options = {
            "reserved": self.new_reserved_instances,
            "spot": self.new_spot_instances,
            "on_demand": self.new_on_demand_instances,
            "flex_start": self.new_flex_start_instances,
        }
        return next(((model, spec) for model, spec in options.items() if spec), ("", _Instances()))


class _Compute(Message):
    config: _ComputeConfig = field(default_factory=_ComputeConfig)


class _Reference(Message):
    """Names a network or a store. Each of Google's variants fills in its own fields."""

    network: str = ""
    subnetwork: str = ""
    lustre: str = ""
    filestore: str = ""
    bucket: str = ""
    server_ip_address: str = ""
    remote_mount: str = ""


class _Resource(Message):
    network: _Reference | None = None
    lustre: _Reference | None = None
    filestore: _Reference | None = None
    bucket: _Reference | None = None
    config: dict[str, _Reference] = {}

    def reference(self) -> _Reference:
        """The resource itself once it exists; until then, what its configuration asks for."""
        found = (self.network, self.lustre, self.filestore, self.bucket, *self.config.values())
        return next((each for each in found if each and each != _Reference()), _Reference())


class _Mount(Message):
    id: str = ""


class _Disk(Message):
    type: str = ""
    size_gb: Count = 0


class _Machine(Message):
    boot_disk: _Disk | None = None
    labels: dict[str, str] = {}
    startup_script: str = ""

    def __post_init__(self) -> None:
        self.startup_script = digest(self.startup_script)


class _NodeSet(Message):
    id: str = ""
    compute_id: str = ""
    static_node_count: Count = 0
    max_dynamic_node_count: Count = 0
    storage_configs: tuple[_Mount, ...] = ()
    compute_instance: _Machine = field(default_factory=_Machine)


class _Instance(Message):
    instance: str = ""


class _Login(_Machine):
    count: Count = 0
    machine_type: str = ""
    zone: str = ""
    instances: tuple[_Instance, ...] = ()
    storage_configs: tuple[_Mount, ...] = ()


class _Partition(Message):
    id: str = ""
    node_set_ids: tuple[str, ...] = ()


class _Slurm(Message):
    node_sets: tuple[_NodeSet, ...] = ()
    partitions: tuple[_Partition, ...] = ()
    default_partition: str = ""
    login_nodes: _Login | None = None
    prolog_bash_scripts: tuple[str, ...] = ()
    epilog_bash_scripts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.prolog_bash_scripts = tuple(map(digest, self.prolog_bash_scripts))
        self.epilog_bash_scripts = tuple(map(digest, self.epilog_bash_scripts))


class _Orchestrator(Message):
    slurm: _Slurm | None = None


class _Cluster(Message):
    name: Name
    uid: str = ""
    description: str = ""
    labels: dict[str, str] = {}
    create_time: Time | None = None
    reconciling: bool = False
    compute_resources: dict[str, _Compute] = {}
    network_resources: dict[str, _Resource] = {}
    storage_resources: dict[str, _Resource] = {}
    orchestrator: _Orchestrator = field(default_factory=_Orchestrator)


class ClusterPage(Page):
    clusters: tuple[_Cluster, ...] = ()


def _nodeset(nodeset: _NodeSet, compute: _Compute) -> clusters.NodeSet:
    model, spec = compute.config.chosen()
    reservation = spec.reservation_sub_block or spec.reservation_block or spec.reservation
    machine = nodeset.compute_instance
    disk = machine.boot_disk
    return clusters.NodeSet(
        machine_type=spec.machine_type,
        gpus=gpu_count(spec.machine_type),
        zone=spec.zone or name_part(reservation, "zones"),
        provisioning=model,
        reservations=(reservation,) if reservation else (),
        max_duration=spec.max_duration,
        min_nodes=nodeset.static_node_count,
        max_nodes=nodeset.static_node_count + nodeset.max_dynamic_node_count,
        storage=tuple(sorted(mount.id for mount in nodeset.storage_configs)),
        boot_disk=f"{disk.size_gb} GB {short_name(disk.type)}" if disk else "",
        startup_script=machine.startup_script,
        labels=machine.labels,
    )


def _login(login: _Login) -> clusters.LoginNodes:
    return clusters.LoginNodes(
        count=login.count,
        machine_type=login.machine_type,
        zone=login.zone,
        instances=tuple(sorted(short_name(vm.instance) for vm in login.instances)),
        storage=tuple(sorted(mount.id for mount in login.storage_configs)),
        startup_script=login.startup_script,
    )


def _storage(store: _Reference) -> clusters.Storage:
    nfs = store.server_ip_address and f"{store.server_ip_address}:{store.remote_mount}"
    kinds = {
        "lustre": store.lustre,
        "filestore": store.filestore,
        "bucket": store.bucket,
        "nfs": nfs,
    }
    return clusters.Storage(*next((kind for kind in kinds.items() if kind[1]), ("other", "")))


def _config(cluster: _Cluster) -> clusters.ClusterConfig:
    slurm = cluster.orchestrator.slurm or _Slurm()
    networks = {key: each.reference() for key, each in cluster.network_resources.items()}
    only_partition = slurm.partitions[0].id if len(slurm.partitions) == 1 else ""
    return clusters.ClusterConfig(
        description=text(cluster.description),
        labels=cluster.labels,
        orchestrator="slurm" if cluster.orchestrator.slurm else "",
        nodesets={
            each.id: _nodeset(each, cluster.compute_resources.get(each.compute_id, _Compute()))
            for each in slurm.node_sets
        },
        partitions={
            each.id: clusters.Partition(tuple(sorted(each.node_set_ids)))
            for each in slurm.partitions
        },
        default_partition=slurm.default_partition or only_partition,
        prolog_scripts=slurm.prolog_bash_scripts,
        epilog_scripts=slurm.epilog_bash_scripts,
        login=_login(slurm.login_nodes) if slurm.login_nodes else None,
        networks={key: clusters.Network(n.network, n.subnetwork) for key, n in networks.items()},
        storage={
            key: _storage(each.reference()) for key, each in cluster.storage_resources.items()
        },
    )


def _read(pages: Iterable[ClusterPage], parent: str) -> list[clusters.ClusterFacts]:
    return [
        clusters.ClusterFacts(
            name=cluster.name,
            config=_config(cluster),
            uid=cluster.uid,
            created_at=cluster.create_time,
            reconciling=cluster.reconciling,
        )
        for page in pages
        for cluster in page.clusters
    ]


LIST = Method(
    Api.DIRECTOR,
    "projects/*/locations/*/clusters",
    "hypercomputecluster.clusters.list",
    ClusterPage,
    _read,
)
