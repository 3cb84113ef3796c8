import re
from typing import Annotated

from django.utils import timezone
from pydantic import AfterValidator, Field

from fleet.actions.action import Input, action, audit
from fleet.domain.errors import NotFoundError, UserError
from fleet.domain.names import is_region, region_of
from fleet.domain.roles import Actor, Role
from fleet.ingest.clusters import end_cluster
from fleet.ingest.discovery import seed_feeds
from fleet.ingest.listed import abandon
from fleet.queries.filters import Several, Word
from fleet.queries.sources import get_source
from fleet.store.models import AT_ONCE, Feed, Source
from fleet.store.pulses import evaluate_soon

_PROJECT_ID = re.compile(r"([a-z0-9.-]{1,60}:)?[a-z]([a-z0-9-]{0,61}[a-z0-9])?")


def _project_id(text: str) -> str:
    project = text.removeprefix("projects/").strip("/")
    if project.isdecimal():
        raise ValueError("give the project's id, not its number")
    if not _PROJECT_ID.fullmatch(project):
        raise ValueError("a project id has only letters, digits and hyphens, such as my-project")
    return project


def _region(text: str) -> str:
    if not is_region(region := region_of(text)):
        raise ValueError(f"“{text}” is not a region such as us-central1")
    return region


class SourceInput(Input):
    project: Annotated[Word, AfterValidator(_project_id)]
    locations: Annotated[list[Annotated[Word, AfterValidator(_region)]], Several] = Field(
        [], max_length=100, description="Regions to watch. All of them when empty."
    )
    interval: int = Field(60, ge=1, le=86_400, description="Seconds between polls.")


@action(Role.ADMIN)
def watch_project(actor: Actor, given: SourceInput) -> Source:
    """Add a source, or change the settings that were given for one that exists."""
    source, added = Source.objects.select_for_update().get_or_create(project=given.project)
    added = added or source.removed_at is not None
    if added or "locations" in given.model_fields_set:
        source.locations = sorted(set(given.locations))
    if added or "interval" in given.model_fields_set:
        source.interval = given.interval
    if added:
        source.watched_since = timezone.now()
    source.removed_at, source.paused = None, False
    source.save()
    seed_feeds(source)
    source.feeds.update(due_at=AT_ONCE)
    _let_go(source)
    regions = ", ".join(source.locations) or "all regions"
    did = "added source" if added else "changed source"
    audit(actor, did, source.project, f"{regions}, every {source.interval} s")
    return source


@action(Role.ADMIN)
def set_paused(actor: Actor, project: str, *, paused: bool) -> None:
    source = get_source(project)
    source.paused = paused
    source.save(update_fields=["paused"])
    if not paused:
        seed_feeds(source)
    audit(actor, "paused source" if paused else "resumed source", source.project)


@action(Role.ADMIN)
def remove_source(actor: Actor, project: str, *, purge: bool = False) -> None:
    """Its history stays unless `purge` is set, which also works on one removed before."""
    source = Source.objects.select_for_update().filter(project=project.strip().lower()).first()
    if source is None or (source.removed_at and not purge):
        raise NotFoundError(f"Fleet does not watch a project named “{project}”.")
    audit(actor, "purged source" if purge else "removed source", source.project)
    if purge:
        source.delete()
        evaluate_soon()
        return
    source.removed_at = timezone.now()
    source.save(update_fields=["removed_at"])
    source.feeds.all().delete()
    _let_go(source)


@action(Role.OPERATOR)
def poll_now(actor: Actor, project: str) -> None:
    """Only marks the feeds as due. A worker does the polling."""
    source = get_source(project)
    # A poll takes this lock before it touches any feed, and so must this.
    Source.objects.select_for_update(no_key=True).get(pk=source.pk)
    if source.paused:
        raise UserError(f"{source.project} is paused. Resume it to poll it.")
    Feed.objects.filter(source=source).update(due_at=AT_ONCE)


def _let_go(source: Source) -> None:
    now = timezone.now()
    for cluster in source.clusters.filter(ended_at=None):
        if not source.watches(cluster.location):
            end_cluster(cluster, now, seen_gone=False)
    abandon(source, now)
    evaluate_soon()
