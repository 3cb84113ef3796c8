from collections.abc import Iterable

import msgspec

from fleet.domain import clusters
from fleet.domain.feeds import Api
from fleet.domain.machines import gpu_count
from fleet.domain.names import bucket_name, name_part, short_name
from fleet.domain.nodes import Host, NodeFacts, NodeListing
from fleet.domain.schedules import DAYS, Schedule
from fleet.domain.status import OUT, TRAINING_STATUS, Status
from fleet.gcp.methods import Method
from fleet.gcp.vertex import cluster_reply as reply
from fleet.gcp.wire import node_listing, provisioning, text

_unpack = msgspec.msgpack.Decoder(NodeFacts).decode


def machine_gpus(machine: reply.MachineSpec) -> float:
    if machine.machine_type.startswith("ct") or "TPU" in str(machine.accelerator_type):
        return 0
    return machine.accelerator_count or gpu_count(machine.machine_type)


def _nodeset(pool: reply.NodePool, slurm: reply.SlurmSpec) -> clusters.NodeSet:
    machine, disk = pool.machine_spec, pool.boot_disk
    return clusters.NodeSet(
        machine_type=machine.machine_type,
        gpus=machine_gpus(machine),
        accelerator=str(machine.accelerator_type),
        zone=pool.zone,
        provisioning=provisioning(pool.provisioning_model),
        reservations=tuple(sorted(machine.reservation_affinity.values)),
        max_duration=pool.flex_start_max_duration,
        min_nodes=pool.scaling_spec.min_node_count,
        max_nodes=max(pool.scaling_spec.max_node_count, pool.scaling_spec.min_node_count),
        storage=tuple(sorted(pool.lustres + pool.filestores)),
        boot_disk=f"{disk.boot_disk_size_gb} GB {disk.boot_disk_type}" if disk else "",
        image=pool.node_image,
        startup_script=pool.startup_script,
        labels=pool.labels,
        settings=next(
            (each.config for each in slurm.node_sets if each.node_pool_id == pool.id), {}
        ),
    )


def _schedule(export: reply.ExportConfig) -> Schedule:
    start = export.start_time
    days = {day.upper() for day in export.days_of_week}
    return Schedule(
        bucket=bucket_name(export.destination_bucket),
        days=tuple(day for day in DAYS if day in days or not days),
        minute=None if start is None else start.hours * 60 + start.minutes,
        lustres=tuple(sorted(set(export.lustres))),
    )


def _config(cluster: reply.Cluster) -> clusters.ClusterConfig:
    spec, network = cluster.orchestrator_spec, cluster.network
    slurm = spec.slurm_spec or reply.SlurmSpec()
    nodesets = {pool.id: _nodeset(pool, slurm) for pool in cluster.node_pools}
    login = nodesets.get(slurm.login_node_pool_id)
    storage = {
        name: clusters.Storage(kind, name)
        for pool in cluster.node_pools
        for kind, names in (("lustre", pool.lustres), ("filestore", pool.filestores))
        for name in names
    }
    return clusters.ClusterConfig(
        description=text(cluster.display_name),
        labels=cluster.labels,
        orchestrator="slurm" if spec.slurm_spec else "kubernetes" if spec.kubernetes_spec else "",
        nodesets=nodesets,
        partitions={
            each.id: clusters.Partition(tuple(sorted(each.node_pool_ids)), each.config)
            for each in slurm.partitions
        },
        default_partition=slurm.default_partition_id or next((p.id for p in slurm.partitions), ""),
        settings=slurm.config,
        prolog_scripts=slurm.prolog_bash_scripts,
        epilog_scripts=slurm.epilog_bash_scripts,
        login=clusters.LoginNodes(login.min_nodes, login.machine_type, login.zone)
        if login
        else None,
        networks={"main": clusters.Network(network.network, network.subnetwork)} if network else {},
        storage=storage,
        home_storage=slurm.home_directory_storage,
        backup=_schedule(cluster.lustre_export_config) if cluster.lustre_export_config else None,
        service_account=cluster.runtime_spec.service_account,
        training_services=tuple(sorted(cluster.runtime.training_services)),
    )


def _nodes(
    nodes: Iterable[reply.NodeStatus], config: clusters.ClusterConfig, project: str
) -> NodeListing:
    placements = {pool: config.placement(pool) for pool in {node.node_pool_id for node in nodes}}

    def describe(node: reply.NodeStatus) -> NodeFacts:
        name, host = short_name(node.instance_name), node.physical_host
        placement = placements[node.node_pool_id]
        status = TRAINING_STATUS.get(node.node_state, Status.UNKNOWN)
        return NodeFacts(
            name=name,
            placement=placement,
            status=status,
            state=node.node_state,
            reason=text(node.detail) if status in OUT else "",
            message=text(node.detail),
            instance=f"projects/{project}/zones/{placement.zone}/instances/{name}",
            host=Host(str(node.instance_id), host.block_id, host.subblock_id, host.host_id),
        )

    described = (describe(node) for node in nodes if node.instance_name)
    return node_listing(((node.name, node) for node in described), _unpack)


def _facts(cluster: reply.Cluster, parent: str, *, whole: bool) -> clusters.ClusterFacts:
    config, status = _config(cluster), cluster.cluster_status
    # Only a get is documented to carry the nodes, so only there does their absence mean none.
    nodes = (status.nodes_status or ()) if whole else status.nodes_status or None
    return clusters.ClusterFacts(
        name=cluster.name,
        config=config,
        created_at=cluster.create_time,
        state=status.state,
        detail=text(status.detail),
        error=status.error.summary if status.error else "",
        nodes=None if nodes is None else _nodes(nodes, config, name_part(parent, "projects")),
        events=tuple(
            clusters.ClusterEvent(event.event_time, event.event_type, text(event.event_message))
            for event in cluster.cluster_events
            if event.event_time
        ),
    )


def _read_list(pages: Iterable[reply.ClusterPage], parent: str) -> list[clusters.ClusterFacts]:
    return [
        _facts(cluster, parent, whole=False)
        for page in pages
        for cluster in page.model_development_clusters + page.clusters
    ]


def _read_one(replies: Iterable[reply.Cluster], parent: str) -> clusters.ClusterFacts:
    (cluster,) = replies
    return _facts(cluster, parent, whole=True)


LIST = Method(
    Api.VERTEX,
    "projects/*/locations/*/modelDevelopmentClusters",
    "aiplatform.modelDevelopmentClusters.list",
    reply.ClusterPage,
    _read_list,
)
GET = Method(
    Api.VERTEX,
    "projects/*/locations/*/modelDevelopmentClusters/*",
    "aiplatform.modelDevelopmentClusters.get",
    reply.Cluster,
    _read_one,
)
