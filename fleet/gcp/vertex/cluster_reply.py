"""The kept fields of a training cluster."""

from typing import Annotated, Any

from msgspec import Meta, field

from fleet.gcp.wire import Count, Id, Message, Name, Page, RpcStatus, Time, digest, without_secrets


class PhysicalHost(Message):
    block_id: Id = ""
    subblock_id: Id = ""
    host_id: Id = ""


class NodeStatus(Message):
    instance_name: Id = ""
    instance_id: Id | int = ""
    node_pool_id: Id = ""
    node_state: Id = ""
    detail: str = ""
    physical_host: PhysicalHost = field(default_factory=PhysicalHost)


class ClusterStatus(Message):
    state: Id = ""
    detail: str = ""
    error: RpcStatus | None = None
    nodes_status: tuple[NodeStatus, ...] | None = None


class Event(Message):
    event_time: Time | None = None
    event_type: Id = ""
    event_message: str = ""


class TimeOfDay(Message):
    hours: Annotated[int, Meta(ge=0, le=24)] = 0
    minutes: Annotated[int, Meta(ge=0, le=59)] = 0


class ExportConfig(Message):
    destination_bucket: str = ""
    days_of_week: tuple[str, ...] = ()
    lustres: tuple[str, ...] = ()
    start_time: TimeOfDay | None = None


class Reservation(Message):
    values: tuple[str, ...] = ()


class MachineSpec(Message):
    machine_type: Id = ""
    accelerator_type: Id | int = ""
    accelerator_count: Count = 0
    reservation_affinity: Reservation = field(default_factory=Reservation)


class Scaling(Message):
    min_node_count: Count = 0
    max_node_count: Count = 0


class Disk(Message):
    boot_disk_type: str = ""
    boot_disk_size_gb: Count = 0


class NodePool(Message):
    id: Id = ""
    zone: Id = ""
    provisioning_model: Id = ""
    flex_start_max_duration: str = ""
    lustres: tuple[str, ...] = ()
    filestores: tuple[str, ...] = ()
    labels: dict[str, str] = {}
    node_image: str = ""
    startup_script: str = ""
    boot_disk: Disk | None = None
    scaling_spec: Scaling = field(default_factory=Scaling)
    machine_spec: MachineSpec = field(default_factory=MachineSpec)

    def __post_init__(self) -> None:
        self.startup_script = digest(self.startup_script)


class Configurable(Message):
    config: dict[str, str] = {}

    def __post_init__(self) -> None:
        self.config = without_secrets(self.config)


class Partition(Configurable):
    id: str = ""
    node_pool_ids: tuple[str, ...] = ()


class NodeSet(Configurable):
    node_pool_id: str = ""


class SlurmSpec(Configurable):
    home_directory_storage: str = ""
    login_node_pool_id: str = ""
    default_partition_id: str = ""
    partitions: tuple[Partition, ...] = ()
    node_sets: tuple[NodeSet, ...] = ()
    prolog_bash_scripts: tuple[str, ...] = ()
    epilog_bash_scripts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.prolog_bash_scripts = tuple(map(digest, self.prolog_bash_scripts))
        self.epilog_bash_scripts = tuple(map(digest, self.epilog_bash_scripts))


class Orchestrator(Message):
    slurm_spec: SlurmSpec | None = None
    kubernetes_spec: Message | None = None


class Network(Message):
    network: str = ""
    subnetwork: str = ""


class RuntimeSpec(Message):
    service_account: str = ""


class Runtime(Message):
    training_services: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        # Whether a service is a name or an object is unpublished. Only its name is kept.
        services = self.training_services
        names = (each.get("name", "") if isinstance(each, dict) else each for each in services)
        self.training_services = tuple(map(str, names))


class Cluster(Message):
    name: Name
    display_name: str = ""
    labels: dict[str, str] = {}
    create_time: Time | None = None
    cluster_status: ClusterStatus = field(default_factory=ClusterStatus)
    cluster_events: tuple[Event, ...] = ()
    lustre_export_config: ExportConfig | None = None
    node_pools: tuple[NodePool, ...] = ()
    orchestrator_spec: Orchestrator = field(default_factory=Orchestrator)
    network: Network | None = None
    runtime_spec: RuntimeSpec = field(default_factory=RuntimeSpec)
    runtime: Runtime = field(default_factory=Runtime)


class ClusterPage(Page):
    model_development_clusters: tuple[Cluster, ...] = ()
    clusters: tuple[Cluster, ...] = ()
    """The key that an older page of Google's documentation gives."""
