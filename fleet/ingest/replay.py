"""Loads a recording through the same code that writes live listings.

The file is read twice, a line at a time: first to find any bad line, and only then to write.
"""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from django.db import transaction

from fleet.domain.errors import UserError
from fleet.domain.feeds import FeedKind
from fleet.domain.names import in_project, name_part
from fleet.gcp.wire import Page, Time
from fleet.ingest.clusters import UnlistedClusterError
from fleet.ingest.jobs import JobUpdate
from fleet.ingest.kinds import KINDS
from fleet.ingest.polling import record_listing
from fleet.store.models import Cluster, Source

MAX_LINE_BYTES = 256 * 2**20

_NEED_CLUSTER = (FeedKind.DIRECTOR_NODES, FeedKind.TRAINING_NODES)
_LIST_CLUSTERS = (FeedKind.DIRECTOR_CLUSTERS, FeedKind.TRAINING_CLUSTERS)

Progress = Callable[[int], None]
"""Told the number of bytes just read."""


class _Line(msgspec.Struct):
    observed_at: Time
    url: str
    body: msgspec.Raw


@dataclass(frozen=True)
class _Listing:
    number: int
    at: datetime
    kind: FeedKind
    parent: str
    value: Any

    @property
    def project(self) -> str:
        return name_part(self.parent, "projects")


def replay(path: Path, interval: int | None, progress: Progress) -> tuple[int, int]:
    """How many listings were loaded, and how many were no newer than what is stored."""
    superseded = _check(path, progress)
    loaded = total = 0
    for listing in _listings(path, progress):
        total += 1
        try:
            loaded += listing.number not in superseded and _load(listing, interval)
        except UnlistedClusterError:
            # The cluster has since been deleted, so these nodes are older than what is stored.
            continue
    return loaded, total - loaded


def _check(path: Path, progress: Progress) -> set[int]:
    """Finds the lines that a later one replaces, by listing the same thing at the same time."""
    clusters = set(Cluster.objects.values_list("name", flat=True))
    removed = set(Source.objects.exclude(removed_at=None).values_list("project", flat=True))
    latest: dict[tuple[FeedKind, str], tuple[datetime, int]] = {}
    superseded = set()
    for listing in _listings(path, progress):
        at, number = latest.get((listing.kind, listing.parent), (None, 0))
        if at and listing.at < at:
            raise _bad(listing.number, f"it is older than line {number}. Put the oldest first")
        if listing.at == at:
            superseded.add(number)
        latest[listing.kind, listing.parent] = (listing.at, listing.number)
        if listing.project in removed:
            raise _bad(listing.number, f"{listing.project} was removed. Add it again, or purge it")
        if listing.kind in _LIST_CLUSTERS:
            clusters.update(in_project(facts.name, listing.project) for facts in listing.value)
        if listing.kind in _NEED_CLUSTER and listing.parent not in clusters:
            raise _bad(listing.number, f"no earlier line lists the cluster {listing.parent}")
    return superseded


@transaction.atomic
def _load(listing: _Listing, interval: int | None) -> bool:
    settings = {
        "paused": True,
        "watched_since": listing.at,
        **({"interval": interval} if interval else {}),
    }
    source, _ = Source.objects.get_or_create(project=listing.project, defaults=settings)
    feed, _ = source.feeds.get_or_create(kind=listing.kind, parent=listing.parent)
    if feed.succeeded_at and listing.at <= feed.succeeded_at:
        return False
    if Cluster.objects.filter(name=listing.parent, ended_at__gt=listing.at).exists():
        # These nodes belong to an earlier cluster of the same name.
        raise UnlistedClusterError
    record_listing(feed, listing.value, listing.at, listing.at, interval)
    return True


def _listings(path: Path, progress: Progress) -> Iterator[_Listing]:
    with path.open("rb") as file:
        for number, text in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
            progress(len(text))
            if len(text) > MAX_LINE_BYTES:
                raise _bad(number, f"it is over the limit of {MAX_LINE_BYTES >> 20} MB")
            if text := text.removeprefix(BOM_UTF8).strip():
                try:
                    yield _parse(number, text)
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                    raise _bad(number, str(error)) from None


def _parse(number: int, text: bytes) -> _Listing:
    line = msgspec.json.decode(text, type=_Line)
    if not 1970 <= line.observed_at.year < 2200:
        raise _bad(number, "`observed_at` is not between the years 1970 and 2199")
    for kind, each in KINDS.items():
        if parent := each.method.parent_in(line.url):
            if name_part(parent, "projects").isdecimal():
                raise _bad(number, "its URL must name the project by id, not by number")
            if name_part(parent, "locations") == "-" and kind is not FeedKind.LUSTRE_INSTANCES:
                raise _bad(number, "its URL must name one location, as a poll does")
            reply = each.method.decode(bytes(line.body))
            if isinstance(reply, Page) and (reply.next_page_token or reply.unreachable):
                raise _bad(number, "the listing is not complete")
            value = each.method.read([reply], parent)
            value = JobUpdate(value) if kind is FeedKind.JOBS else value
            return _Listing(number, line.observed_at.astimezone(UTC), kind, parent, value)
    raise _bad(number, "its URL is not a listing that Fleet polls")


def _bad(number: int, problem: str) -> UserError:
    return UserError(f"Nothing was loaded, because of line {number}: {problem}.")
