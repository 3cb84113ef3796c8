from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, field

from fleet.domain.feeds import Api
from fleet.domain.jobs import ENDED_STATES, JobFacts, Mount, WorkerPool
from fleet.gcp.methods import Method
from fleet.gcp.vertex.cluster_reply import MachineSpec
from fleet.gcp.vertex.clusters import machine_gpus
from fleet.gcp.wire import Count, Id, Message, Name, Page, RpcStatus, Time, enum_name, text

_STATES_BY_NUMBER = (
    *("unspecified", "queued", "pending", "running", "succeeded", "failed", "cancelling"),
    *("cancelled", "paused", "expired", "updating", "partially_succeeded"),
)

NOT_ENDED = " AND ".join(f'state!="JOB_STATE_{state.upper()}"' for state in ENDED_STATES)


def created_since(moment: datetime) -> str:
    return f'create_time>="{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"'


class _Mount(Message):
    instance_ip: Id = ""
    filesystem: Id = ""
    mount_point: Id = ""


class _Pool(Message):
    """Leaves out the container and the package, whose env and args can hold secrets."""

    machine_spec: MachineSpec = field(default_factory=MachineSpec)
    replica_count: Count = 0
    lustre_mounts: tuple[_Mount, ...] = ()


class _Scheduling(Message):
    timeout: Annotated[str, Meta(pattern=r"^[0-9]{1,10}(\.[0-9]+)?s$")] = "604800s"
    disable_retries: bool = False
    restart_job_on_worker_restart: bool = False


class _Spec(Message):
    worker_pool_specs: tuple[_Pool, ...] = ()
    scheduling: _Scheduling = field(default_factory=_Scheduling)
    network: Id = ""


class Job(Message):
    name: Name
    create_time: Time
    display_name: str = ""
    state: Id | int = 0
    start_time: Time | None = None
    end_time: Time | None = None
    update_time: Time | None = None
    error: RpcStatus | None = None
    job_spec: _Spec = field(default_factory=_Spec)


class JobPage(Page):
    custom_jobs: tuple[Job, ...] = ()


def _restarts(scheduling: _Scheduling) -> str:
    if scheduling.disable_retries:
        return "never"
    return "whole_job" if scheduling.restart_job_on_worker_restart else "worker"


def _facts(job: Job) -> JobFacts:
    spec = job.job_spec
    state = enum_name(job.state, _STATES_BY_NUMBER).removeprefix("JOB_STATE_").lower()
    mounts = (
        Mount(each.instance_ip, each.filesystem, f"/mnt/lustre/{each.mount_point.lstrip('/')}")
        for pool in spec.worker_pool_specs
        for each in pool.lustre_mounts
    )
    return JobFacts(
        name=job.name,
        display_name=text(job.display_name),
        state=state,
        created_at=job.create_time,
        started_at=job.start_time,
        # Google promises an end time for only some of the final states.
        ended_at=(job.end_time or job.update_time) if state in ENDED_STATES else None,
        timeout_seconds=float(spec.scheduling.timeout.removesuffix("s")),
        restarts=_restarts(spec.scheduling),
        network=spec.network,
        error=job.error.summary if job.error else "",
        pools=tuple(
            WorkerPool(machine.machine_type, pool.replica_count, machine_gpus(machine))
            for pool in spec.worker_pool_specs
            if (machine := pool.machine_spec).machine_type
        ),
        mounts=tuple(dict.fromkeys(mounts)),
    )


def _read_list(pages: Iterable[JobPage], parent: str) -> list[JobFacts]:
    return [_facts(job) for page in pages for job in page.custom_jobs]


def _read_each(jobs: Iterable[Job], parent: str) -> list[JobFacts]:
    return [_facts(job) for job in jobs]


LIST = Method(
    Api.VERTEX,
    "projects/*/locations/*/customJobs",
    "aiplatform.customJobs.list",
    JobPage,
    _read_list,
)
GET = Method(
    Api.VERTEX, "projects/*/locations/*/customJobs/*", "aiplatform.customJobs.get", Job, _read_each
)
