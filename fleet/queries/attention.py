"""What an on-call engineer should look at first."""

from dataclasses import dataclass
from datetime import timedelta

from fleet.domain.operations import OperationState
from fleet.queries.backups import at_risk
from fleet.queries.clusters import ClusterRow
from fleet.queries.disagreements import DisagreementRow, disagreements
from fleet.queries.ledger import BackupRow
from fleet.queries.operations import OperationFilter, OperationRow, list_operations
from fleet.queries.out_nodes import commonest_reasons
from fleet.queries.paging import Paging
from fleet.queries.selection import Selection
from fleet.queries.sources import Trouble, troubles

FAILED_WITHIN = timedelta(hours=24)


@dataclass(frozen=True)
class LostCapacity:
    cluster: ClusterRow
    reason: str
    giving_reason: int


@dataclass(frozen=True)
class Attention:
    feeds: list[Trouble]
    stale: list[ClusterRow]
    in_error: list[ClusterRow]
    lost: list[LostCapacity]
    failed_operations: list[OperationRow]
    backups: list[BackupRow]
    disagreements: list[DisagreementRow]

    def __bool__(self) -> bool:
        return any(vars(self).values())


def attention(
    selection: Selection,
    clusters: list[ClusterRow],
    backups: list[BackupRow],
    project: str,
    alerted: set[str],
) -> Attention:
    """Leaves out the subjects in `alerted`, which alerts have already put first."""
    now = selection.now
    reasons = commonest_reasons(selection)
    lost = [
        LostCapacity(row, *reasons[row.id])
        for row in clusters
        if row.id in reasons and row.name not in alerted
    ]
    failed = OperationFilter(
        project=project, state=(OperationState.FAILED,), start=now - FAILED_WITHIN
    )
    return Attention(
        feeds=troubles(now, project=project),
        stale=[row for row in clusters if row.stale],
        in_error=[
            row
            for row in clusters
            if row.state == "ERROR" and not row.stale and row.name not in alerted
        ],
        lost=sorted(lost, key=lambda each: (-each.cluster.gpus_out, -each.cluster.out)),
        failed_operations=[
            row for row in list_operations(failed, now, Paging(5)).rows if row.name not in alerted
        ],
        disagreements=disagreements(selection)[:5],
        backups=at_risk(backups),
    )
