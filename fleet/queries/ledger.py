"""Every schedule with every instance that it covers, and the instances that nothing covers."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import reduce
from operator import or_

from django.db.models import Max, Min, Q

from fleet.domain import backups
from fleet.domain.backups import BackupState, Evidence, SeenExport
from fleet.domain.clusters import HOME
from fleet.domain.feeds import FeedKind
from fleet.domain.names import in_project, name_part, with_project_id
from fleet.domain.operations import OperationState
from fleet.domain.schedules import Schedule
from fleet.queries.filters import project_ids
from fleet.queries.sources import lapsed
from fleet.store.models import Cluster, Export, ExportWatch, Feed, Lustre

_ANY_BUCKET = "*"


@dataclass(slots=True)
class BackupRow:
    lustre: str | None
    lustre_id: int | None
    """Empty for an instance that Fleet knows only by a cluster's reference to it."""
    cluster: str | None
    state: BackupState
    detail: str
    bucket: str | None = None
    days: list[str] = field(default_factory=list)
    time: str | None = None
    next_run: datetime | None = None
    """Empty when Google gives no time of day."""
    next_run_date: date | None = None
    longest_gap_hours: float | None = None
    first_export: datetime | None = None
    last_export: datetime | None = None
    last_good_export: datetime | None = None
    collides_with: list[str] = field(default_factory=list)
    stale: bool = False
    """The instance's exports could be listed once, but not lately."""

    @property
    def project(self) -> str:
        return name_part(self.lustre or self.cluster or "", "projects")


@dataclass(frozen=True)
class Plan:
    cluster: Cluster
    schedule: Schedule
    lustres: list[str]


@dataclass(slots=True)
class _Summary:
    first: datetime | None = None
    last: datetime | None = None
    last_good: datetime | None = None


class Ledger:
    """Schedules, instances and exports, read once. Exports are loaded back to `since` at least."""

    def __init__(self, now: datetime, since: datetime | None = None) -> None:
        self.now = now
        self._ids = project_ids()
        listed = Lustre.objects.filter(gone_at=None, source__removed_at=None)
        instances = list(listed.values_list("name", "pk", "created_at"))
        self._instances = {name: pk for name, pk, _ in instances}
        self._created = {name: created_at for name, _, created_at in instances}
        self._summaries = self._summarise()
        stale = Feed.objects.filter(lapsed(now), kind=FeedKind.LUSTRE_OPERATIONS)
        self._stale_zones = set(stale.values_list("parent", flat=True))
        self.mounted_by = self._mounts()
        scheduling = Cluster.objects.filter(ended_at=None, backup_since__isnull=False)
        self.plans = [self._plan(cluster) for cluster in scheduling.order_by("name")]
        self._exports = self._recent_exports(since or now)
        self._watches = defaultdict(list)
        for project, zone, start, end in ExportWatch.objects.values_list(
            "source__project", "location", "start", "end"
        ):
            self._watches[project, zone].append((start, end))

    def evidence(self, plan: Plan, lustre: str) -> Evidence:
        key = (lustre, plan.schedule.bucket)
        return Evidence(
            exports=self._exports[key],
            first_export=self._summaries[key].first,
            known_since=max(filter(None, [plan.cluster.backup_since, self._created.get(lustre)])),
            watches=self._watches[name_part(lustre, "projects"), name_part(lustre, "locations")],
        )

    def rows(self) -> list[BackupRow]:
        covering = defaultdict(list)
        for plan in self.plans:
            for lustre in plan.lustres:
                covering[lustre].append(plan)
        scheduled = [row for plan in self.plans for row in self._scheduled(plan, covering)]
        known = {*self._instances, *self.mounted_by}
        return scheduled + [self._unscheduled(lustre) for lustre in known - covering.keys()]

    def _resolved(self, reference: str, cluster: str) -> str:
        """Only Vertex AI reveals a project's number, so an unknown one may be the cluster's own."""
        name, project = with_project_id(reference, self._ids), name_part(cluster, "projects")
        own = in_project(name, project)
        unknown = name_part(name, "projects").isdecimal() and project not in self._ids.values()
        return own if unknown and own in self._instances else name

    def _is_stale(self, lustre: str) -> bool:
        return lustre.partition("/instances/")[0] in self._stale_zones

    def _mounts(self) -> dict[str, dict[str, list[str]]]:
        mounted_by: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        live = Cluster.objects.filter(ended_at=None).order_by("name")
        for cluster, mounts in live.values_list("name", "mounts"):
            for reference, users in mounts.items():
                lustre = self._resolved(reference, cluster)
                if users != [HOME] or lustre in self._instances:
                    mounted_by[lustre].setdefault(cluster, []).extend(users)
        return dict(mounted_by)

    def _plan(self, cluster: Cluster) -> Plan:
        config, schedule = cluster.config, cluster.config.backup
        assert schedule
        lustres = {self._resolved(name, cluster.name) for name in config.backed_up}
        # Google does not say whether a home directory is covered, so its exports decide.
        home = self._resolved(config.home_storage, cluster.name)
        if not schedule.lustres and self._summaries[home, schedule.bucket].first:
            lustres.add(home)
        return Plan(cluster, schedule, sorted(lustres))

    def _recent_exports(self, since: datetime) -> dict[tuple[str, str], list[SeenExport]]:
        by_start: defaultdict[datetime, list[str]] = defaultdict(list)
        for plan in self.plans:
            start = min(since, self.now) - backups.lookback(plan.schedule) - backups.EARLY
            by_start[start] += plan.lustres
        wanted = (Q(lustre__in=names, started_at__gte=start) for start, names in by_start.items())
        found = Export.objects.filter(reduce(or_, wanted, Q(pk__in=[]))).order_by("started_at")
        exports = defaultdict(list)
        for lustre, bucket, *export in found.values_list("lustre", "bucket", *SeenExport._fields):
            if not self._predates(lustre, export[0]):
                exports[lustre, bucket].append(SeenExport(*export))
        return exports

    def _scheduled(self, plan: Plan, covering: dict[str, list[Plan]]) -> list[BackupRow]:
        schedule = plan.schedule
        next_run, gap = schedule.next_run(self.now), schedule.longest_gap
        rows = []
        for lustre in plan.lustres or [""]:
            state, detail = (
                BackupState.EMPTY,
                "The schedule names no instance, and none is attached.",
            )
            if lustre:
                state, detail = backups.backup_state(
                    schedule, self.evidence(plan, lustre), self.now
                )
            summary = self._summaries[lustre, schedule.bucket]
            rows.append(
                BackupRow(
                    lustre=lustre or None,
                    lustre_id=self._instances.get(lustre),
                    cluster=plan.cluster.name,
                    state=state,
                    detail=detail,
                    bucket=schedule.bucket,
                    days=list(schedule.days),
                    time=schedule.time,
                    next_run=next_run if schedule.time else None,
                    next_run_date=next_run.date() if next_run else None,
                    longest_gap_hours=gap / timedelta(hours=1) if gap else None,
                    stale=self._is_stale(lustre),
                    first_export=summary.first,
                    last_export=summary.last,
                    last_good_export=summary.last_good,
                    collides_with=self._collisions(plan, lustre, covering.get(lustre, [])),
                )
            )
        return rows

    def _collisions(self, plan: Plan, lustre: str, plans: list[Plan]) -> list[str]:
        if len(plans) < 2:
            return []
        exports = (e for each in plans for e in self._exports[lustre, each.schedule.bucket])
        longest = max(
            (e.ended_at - e.started_at for e in exports if e.ended_at), default=timedelta()
        )
        return [
            other.cluster.name
            for other in plans
            if other is not plan
            and backups.collide(plan.schedule, other.schedule, longest, self.now)
        ]

    def _unscheduled(self, lustre: str) -> BackupRow:
        clusters = self.mounted_by.get(lustre, {})
        summary = self._summaries[lustre, _ANY_BUCKET]
        only_home = list(clusters.values()) == [[HOME]]
        return BackupRow(
            lustre=lustre,
            lustre_id=self._instances.get(lustre),
            cluster=next(iter(clusters), None),
            state=BackupState.UNSCHEDULED,
            detail="No schedule names this home directory."
            if only_home
            else "No schedule covers it.",
            stale=self._is_stale(lustre),
            first_export=summary.first,
            last_export=summary.last,
            last_good_export=summary.last_good,
        )

    def _summarise(self) -> defaultdict[tuple[str, str], _Summary]:
        summaries: defaultdict[tuple[str, str], _Summary] = defaultdict(_Summary)
        exports = Export.objects.values_list("lustre", "bucket", "state")
        for lustre, bucket, state, first, last in exports.annotate(
            Min("started_at"), Max("started_at")
        ):
            if self._predates(lustre, last):
                continue
            for summary in (summaries[lustre, bucket], summaries[lustre, _ANY_BUCKET]):
                summary.first = min(summary.first or first, first)
                summary.last = max(summary.last or last, last)
                if state == OperationState.SUCCEEDED:
                    summary.last_good = max(summary.last_good or last, last)
        return summaries

    def _predates(self, lustre: str, started_at: datetime) -> bool:
        """Such an export was of an earlier instance with the same name."""
        return started_at < (self._created.get(lustre) or started_at)
