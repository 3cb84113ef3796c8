"""Custom jobs, with their Lustre mounts resolved to instances."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any

import msgspec
from django.db.models import Q, QuerySet
from pydantic import BeforeValidator, Field

from fleet.domain.feeds import FeedKind
from fleet.domain.jobs import JOB_STATES, Mount, WorkerPool
from fleet.domain.names import name_part, region_of, short_name
from fleet.queries.filters import (
    ProjectFilter,
    Text,
    Window,
    contains,
    id_contains,
    is_named,
    split_words,
)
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
        contains(matching.q, "display_name") | id_contains(matching.q, "name"),
    )
    if matching.state:
        still_open = Q(ended_at=None) if OPEN in matching.state else Q(pk__in=[])
        jobs = jobs.filter(still_open | Q(state__in=set(matching.state) - {OPEN}))
    if matching.lustre:
        jobs = _mounting(jobs, Lustre.objects.filter(is_named("name", matching.lustre)))
    page = page_of_query(jobs, ["-created_at", "-id"], paging)
    return Page(_rows(page.rows, now), page.next)


def failed_since(moment: datetime) -> list[Job]:
    return list(Job.objects.filter(ended_at__gte=moment, state="failed").defer("pools", "mounts"))


def _mounting(jobs: QuerySet[Job], instances: QuerySet[Lustre]) -> QuerySet[Job]:
    wanted = Q(pk__in=[])
    for instance in instances:
        source, address = instance.source_id, instance.address
        at_address = Q(source=source, pk__in=JobMount.objects.filter(address=address).values("job"))
        sharing = _listed_at([source], [address])[source, address]
        places = jobs.filter(at_address).values_list("network", "location").distinct()
        for network, region in places:
            if _reachable(sharing, network, region) == [instance]:
                wanted |= at_address & Q(network=network, location=region)
    return jobs.filter(wanted)


def _listed_at(
    sources: Iterable[int], addresses: Iterable[str]
) -> defaultdict[tuple[int, str], list[Lustre]]:
    sharing = defaultdict(list)
    for instance in Lustre.objects.filter(source__in=sources, address__in=addresses, gone_at=None):
        sharing[instance.source_id, instance.address].append(instance)
    return sharing


def _reachable(sharing: list[Lustre], network: str, region: str) -> list[Lustre]:
    """Private addresses repeat across networks, so a job's network and region break a tie."""
    if network:
        fitting = ("", short_name(network))
        sharing = [each for each in sharing if short_name(each.network) in fitting]
    return [each for each in sharing if region_of(each.location) == region] or sharing


def _rows(jobs: list[Job], now: datetime) -> list[JobRow]:
    sources = {job.source_id for job in jobs}
    feeds = feed_freshness([FeedKind.JOBS, FeedKind.LUSTRE_INSTANCES], sources, now)
    mounts = {job.pk: msgspec.convert(job.mounts, list[Mount]) for job in jobs}
    sharing = _listed_at(sources, {mount.address for each in mounts.values() for mount in each})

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
                _resolve(job, mount, sharing[job.source_id, mount.address], lustre_listed)
                for mount in mounts[job.pk]
            ],
            stale=job.ended_at is None and feed.stale,
        )

    return [row(job) for job in jobs]


def _resolve(job: Job, mount: Mount, sharing: list[Lustre], lustre_listed: bool) -> MountRow:
    match _reachable(sharing, job.network, job.location):
        case [instance]:
            problem = "" if instance.state == ACTIVE else f"The instance is {instance.state}"
            return MountRow(mount.mount_path, mount.address, instance.name, instance.pk, problem)
        case []:
            problem = "Matches no instance" if lustre_listed else "Lustre instances are not listed"
        case _:
            problem = "Matches several instances"
    return MountRow(mount.mount_path, mount.address, None, None, problem)
