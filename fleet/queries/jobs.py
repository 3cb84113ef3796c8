"""Custom jobs, with their Lustre mounts resolved to instances."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any

import msgspec
from django.db.models import Q, QuerySet
from pydantic import BeforeValidator, Field

from fleet.domain.feeds import FeedKind
from fleet.domain.jobs import JOB_STATES, Mount, WorkerPool
from fleet.domain.names import name_part, region_of, short_name
from fleet.queries.filters import ProjectFilter, Text, Window, contains, is_named, split_words
from fleet.queries.lustre import ACTIVE
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.queries.sources import Freshness, feed_freshness
from fleet.store.models import Job, JobMount, Lustre

OPEN = "open"


def _states(value: Any) -> Any:
    states = [word.removeprefix("job_state_") for word in split_words(value)]
    if set(states) - {OPEN, *JOB_STATES}:
        raise ValueError(f"use {OPEN} or one of {', '.join(JOB_STATES)}")
    return states


class JobFilter(ProjectFilter, Window):
    state: Annotated[tuple[str, ...], BeforeValidator(_states)] = Field(
        (), description="States, separated by commas. `open` is any job that has not ended."
    )
    lustre: Text = Field("", description="Jobs that mount this instance.")
    q: Text = Field("", description="Part of the display name or the id.")


@dataclass(slots=True)
class MountRow:
    mount_path: str
    address: str
    lustre: str | None
    lustre_id: int | None
    problem: str


@dataclass(slots=True)
class JobRow:
    name: str
    display_name: str
    project: str
    location: str
    state: str
    error: str
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    timeout_seconds: float
    seconds_left: float | None
    restarts: str
    """What starts again when a worker fails: `worker`, `whole_job` or `never`."""
    gpus: float
    worker_pools: list[WorkerPool]
    lustre_mounts: list[MountRow]
    stale: bool


def list_jobs(matching: JobFilter, now: datetime, paging: Paging) -> Page[JobRow]:
    """Newest first."""
    jobs = Job.objects.filter(
        matching.place(),
        matching.within("created_at"),
        contains(matching.q, "display_name", "name"),
    )
    if matching.state:
        still_open = Q(ended_at=None) if OPEN in matching.state else Q(pk__in=[])
        jobs = jobs.filter(still_open | Q(state__in=set(matching.state) - {OPEN}))
    instances = (
        list(Lustre.objects.filter(is_named("name", matching.lustre))) if matching.lustre else []
    )
    if matching.lustre:
        jobs = _mounting(jobs, instances)
    page = page_of_query(jobs, ["-created_at", "-id"], paging)
    rows = job_rows(page.rows, now)
    if matching.lustre:
        ids = {instance.pk for instance in instances}
        rows = [row for row in rows if any(m.lustre_id in ids for m in row.lustre_mounts)]
    return Page(rows, page.next)


def failed_since(moment: datetime) -> list[Job]:
    return list(Job.objects.filter(ended_at__gte=moment, state="failed").defer("pools", "mounts"))


def _mounting(jobs: QuerySet[Job], instances: list[Lustre]) -> QuerySet[Job]:
    mounts = JobMount.objects.filter(address__in=[each.address for each in instances])
    return jobs.filter(
        source__in=[each.source_id for each in instances], pk__in=mounts.values("job")
    )


def job_rows(jobs: list[Job], now: datetime) -> list[JobRow]:
    sources = {job.source_id for job in jobs}
    feeds = feed_freshness([FeedKind.JOBS, FeedKind.LUSTRE_INSTANCES], sources, now)
    mounts = {job.pk: msgspec.convert(job.mounts, list[Mount]) for job in jobs}
    addresses = {mount.address for each in mounts.values() for mount in each}
    candidates = defaultdict(list)
    for instance in Lustre.objects.filter(source__in=sources, address__in=addresses, gone_at=None):
        candidates[instance.source_id, instance.address].append(instance)

    def row(job: Job) -> JobRow:
        pools = msgspec.convert(job.pools, list[WorkerPool])
        deadline = job.started_at and job.started_at + timedelta(seconds=job.timeout_seconds)
        lustre_listed = (FeedKind.LUSTRE_INSTANCES, job.source_id, "-") in feeds
        feed = feeds.get((FeedKind.JOBS, job.source_id, job.location), Freshness())
        return JobRow(
            name=job.name,
            display_name=job.display_name,
            project=name_part(job.name, "projects"),
            location=job.location,
            state=job.state,
            error=job.error,
            created_at=job.created_at,
            started_at=job.started_at,
            ended_at=job.ended_at,
            timeout_seconds=job.timeout_seconds,
            seconds_left=(
                max(0, round((deadline - now).total_seconds()))
                if deadline and not job.ended_at
                else None
            ),
            restarts=job.restarts,
            gpus=sum(pool.replicas * pool.gpus for pool in pools),
            worker_pools=pools,
            lustre_mounts=[
                _resolve(job, mount, candidates[job.source_id, mount.address], lustre_listed)
                for mount in mounts[job.pk]
            ],
            stale=job.ended_at is None and feed.stale,
        )

    return [row(job) for job in jobs]


def _resolve(job: Job, mount: Mount, candidates: list[Lustre], lustre_listed: bool) -> MountRow:
    """Private addresses repeat across networks, so the job's network and region break a tie."""
    if job.network:
        network = short_name(job.network)
        candidates = [each for each in candidates if short_name(each.network) in ("", network)]
    nearby = [each for each in candidates if region_of(each.location) == job.location]
    match nearby or candidates:
        case [instance]:
            problem = "" if instance.state == ACTIVE else f"The instance is {instance.state}"
            return MountRow(mount.mount_path, mount.address, instance.name, instance.pk, problem)
        case []:
            problem = "Matches no instance" if lustre_listed else "Lustre instances are not listed"
        case _:
            problem = "Matches several instances"
    return MountRow(mount.mount_path, mount.address, None, None, problem)
