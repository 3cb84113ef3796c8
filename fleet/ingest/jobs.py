"""Custom jobs, polled so that finished ones cost nothing.

Google cannot list jobs by update time. So the backlog is read once, a slice per poll, and after
that a poll asks for the jobs that are open or new, then for each that has stopped being open.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http import HTTPStatus
from itertools import chain

from django.utils import timezone

from fleet.domain.feeds import Pace, Problem
from fleet.domain.jobs import DELETED, ENDED_STATES, JobFacts
from fleet.domain.names import in_project, name_part
from fleet.gcp.client import Client
from fleet.gcp.failures import ListingError
from fleet.gcp.vertex import jobs
from fleet.ingest.listed import Difference
from fleet.ingest.poll import Outcome, Poll
from fleet.store.bulk import batches
from fleet.store.models import Feed, Job, JobMount

BACKLOG_PAGES = 10
BACKLOG_SLICES = 1000
GETS_PER_POLL = 100
# Covers clock skew, and a job that is listed a while after its create time.
OVERLAP = timedelta(minutes=10)


@dataclass
class JobUpdate:
    jobs: list[JobFacts]
    deleted: list[str] = field(default_factory=list)
    backlog: dict[str, str] | None = None
    """Where the backlog goes on, or nothing once it is read. None for a recorded listing."""


def fetch_jobs(client: Client, feed: Feed) -> JobUpdate:
    if "since" not in feed.cursor or "token" in feed.cursor:
        return _fetch_backlog(client, feed)
    since = min(datetime.fromisoformat(feed.cursor["since"]), timezone.now()) - OVERLAP
    filters = (jobs.NOT_ENDED, jobs.created_since(since))
    pages = chain.from_iterable(client.pages(jobs.LIST, feed.parent, filter=f) for f in filters)
    update = JobUpdate(jobs.LIST.read(pages, feed.parent), backlog={})
    listed = {in_project(job.name, feed.source.project) for job in update.jobs}
    location = name_part(feed.parent, "locations")
    were_open = Job.objects.filter(source=feed.source, location=location, ended_at=None)
    ended = [name for name in were_open.values_list("name", flat=True) if name not in listed]
    for name in ended[:GETS_PER_POLL]:
        try:
            update.jobs += jobs.GET.read(client.pages(jobs.GET, name), name)
        except ListingError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            update.deleted.append(name)
    return update


def _fetch_backlog(client: Client, feed: Feed) -> JobUpdate:
    resume = {"pageToken": feed.cursor["token"]} if feed.cursor.get("token") else {}
    try:
        pages = list(client.pages(jobs.LIST, feed.parent, most=BACKLOG_PAGES, **resume))
    except ListingError as error:
        if resume and error.status == HTTPStatus.BAD_REQUEST:
            # The page token has expired, so the backlog starts again.
            return JobUpdate([], backlog={"token": "", "slices": feed.cursor["slices"]})
        raise
    token = pages[-1].next_page_token
    slices = int(feed.cursor.get("slices", 0)) + 1
    if token and slices == BACKLOG_SLICES:
        most = BACKLOG_PAGES * BACKLOG_SLICES
        raise ListingError(Problem.MALFORMED, f"The listing runs past the limit of {most:,} pages.")
    backlog = {"token": token, "slices": str(slices)} if token else {}
    return JobUpdate(jobs.LIST.read(pages, feed.parent), backlog=backlog)


def record_jobs(poll: Poll, update: JobUpdate) -> Outcome:
    for batch in batches(update.jobs):
        names = [poll.own_name(job.name) for job in batch]
        difference = Difference(poll, Job.objects.filter(name__in=names), batch)
        difference.write(
            {
                name: {"ended_at": job.ended_at or (poll.at if job.state in ENDED_STATES else None)}
                for name, job in difference.changed.items()
            }
        )
        mounting = {name: job for name, job in difference.changed.items() if job.mounts}
        JobMount.objects.bulk_create(
            (
                JobMount(job_id=pk, address=mount.address)
                for name, pk in Job.objects.filter(name__in=mounting).values_list("name", "pk")
                for mount in mounting[name].mounts
            ),
            ignore_conflicts=True,
        )
    deleted = Job.objects.filter(name__in=update.deleted)
    deleted.update(state=DELETED, ended_at=poll.at, gone_at=poll.at)
    if update.backlog is not None:
        # Jobs that are created while the backlog is being read must be asked for afterwards.
        cursor = poll.feed.cursor
        since = cursor["since"] if "token" in cursor else poll.at.isoformat()
        poll.feed.cursor = {"since": since, **update.backlog}
    if update.backlog and update.backlog["token"]:
        return Outcome(len(update.jobs), Pace.AT_ONCE)
    in_use = update.jobs or Job.objects.filter(source=poll.source, location=poll.location).exists()
    return Outcome(len(update.jobs), Pace.NORMAL if in_use else Pace.SLOW)
