"""A node's row as a plain value, and the row that follows from a change."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from fleet.domain.disagreements import disagreement
from fleet.domain.names import natural_key, short_name
from fleet.domain.nodes import Host, NodeFacts
from fleet.ingest.history import CountKey, Instant
from fleet.store.bulk import batches
from fleet.store.models import Cluster


class NodeRow(Struct, gc=False):
    cluster_id: int
    name: str
    sort_key: bytes
    fingerprint: int | None
    joined: int
    left: int | None
    group_id: int
    status: str
    reason: str
    since: int
    start: int
    watch_start: int
    state: str
    vm_state: str
    flags: str
    message: str
    comment: str
    disagreement: str
    disagreement_since: int | None
    instance: str
    vm: str
    instance_id: str
    block: str
    sub_block: str
    host: str
    id: int = 0

    @property
    def count_key(self) -> CountKey:
        return self.group_id, self.status, self.state

    @property
    def physical_host(self) -> Host:
        return Host(self.instance_id, self.block, self.sub_block, self.host)


WRITTEN_COLUMNS = NodeRow.__struct_fields__[:-1]


def load_rows(cluster: Cluster, column: str, values: Sequence[object]) -> Iterator[NodeRow]:
    for batch in batches(values):
        nodes = cluster.nodes.filter(**{f"{column}__in": batch})
        yield from (NodeRow(*row) for row in nodes.values_list(*NodeRow.__struct_fields__))


def next_row(
    cluster: Cluster,
    old: NodeRow | None,
    facts: NodeFacts,
    fingerprint: int,
    group: int,
    now: Instant,
) -> NodeRow:
    # Which VM a node last had is evidence for its outage, so it outlives the VM.
    instance = facts.instance or (old.instance if old else "")
    host = facts.host.completed_by(old.physical_host) if old else facts.host
    contradiction = disagreement(facts)
    row = NodeRow(
        cluster_id=cluster.pk,
        name=facts.name,
        sort_key=old.sort_key if old else natural_key(facts.name),
        fingerprint=fingerprint,
        joined=now.time,
        left=None,
        group_id=group,
        status=facts.status.value,
        reason=facts.reason,
        since=now.time,
        start=now.time,
        watch_start=now.watch_time,
        state=facts.state,
        vm_state=facts.vm_state,
        flags="+".join(facts.flags),
        message=facts.message,
        comment=facts.comment,
        disagreement=contradiction,
        disagreement_since=now.time if contradiction else None,
        instance=instance,
        vm=short_name(instance) or facts.name,
        instance_id=host.instance_id,
        block=host.block,
        sub_block=host.sub_block,
        host=host.host,
        id=old.id if old else 0,
    )
    if old and old.left is None:
        row.joined = old.joined
        if contradiction and old.disagreement:
            row.disagreement_since = old.disagreement_since
        if row.status == old.status:
            row.since = old.since
            if (row.reason, row.group_id) == (old.reason, old.group_id):
                row.start, row.watch_start = old.start, old.watch_start
    return row
