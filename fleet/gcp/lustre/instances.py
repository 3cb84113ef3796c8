from collections.abc import Iterable

from msgspec import field

from fleet.domain.feeds import Api
from fleet.domain.jobs import lustre_address
from fleet.domain.lustre import LustreFacts
from fleet.gcp.methods import Method
from fleet.gcp.wire import Count, Id, Message, Name, Page, Time, text


class _Maintenance(Message):
    start_time: Time | None = None
    end_time: Time | None = None


class _Instance(Message):
    name: Name
    state: Id = ""
    state_reason: str = ""
    description: str = ""
    filesystem: Id = ""
    mount_point: Id = ""
    network: Id = ""
    capacity_gib: Count = 0
    per_unit_storage_throughput: Count = 0
    labels: dict[str, str] = {}
    create_time: Time | None = None
    upcoming_maintenance_schedule: _Maintenance = field(default_factory=_Maintenance)


class InstancePage(Page):
    instances: tuple[_Instance, ...] = ()


def _facts(instance: _Instance) -> LustreFacts:
    server, _, filesystem = instance.mount_point.rpartition(":")
    return LustreFacts(
        name=instance.name,
        state=instance.state.lower() or "unknown",
        state_reason=text(instance.state_reason),
        description=text(instance.description),
        filesystem=instance.filesystem,
        address=server and lustre_address(server, filesystem),
        network=instance.network,
        capacity_gib=instance.capacity_gib,
        throughput_per_tib=instance.per_unit_storage_throughput,
        labels=instance.labels,
        created_at=instance.create_time,
        maintenance_start=instance.upcoming_maintenance_schedule.start_time,
        maintenance_end=instance.upcoming_maintenance_schedule.end_time,
    )


def _read(pages: Iterable[InstancePage], parent: str) -> list[LustreFacts]:
    return [_facts(instance) for page in pages for instance in page.instances]


LIST = Method(
    Api.LUSTRE, "projects/*/locations/*/instances", "lustre.instances.list", InstancePage, _read
)
