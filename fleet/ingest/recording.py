"""A recording is JSON Lines, one complete listing a line. It holds only the allow-listed fields."""

from typing import Any

import msgspec
from django.utils import timezone

from fleet.domain.feeds import FeedKind, Health
from fleet.gcp.failures import ListingError
from fleet.ingest.jobs import BACKLOG_PAGES
from fleet.ingest.kinds import KINDS
from fleet.ingest.leases import active_feeds
from fleet.ingest.polling import google_client
from fleet.store.models import Feed


class RecordingError(Exception):
    pass


def recordable_feeds() -> list[Feed]:
    """In the order of their discovery, which puts each cluster before its nodes."""
    return list(active_feeds().filter(health=Health.OK).order_by("pk"))


def record_line(feed: Feed) -> bytes:
    kind = KINDS[FeedKind(feed.kind)]
    observed_at = timezone.now()
    most = BACKLOG_PAGES if kind.fetch_incrementally else None
    body: dict[str, Any] = {}
    try:
        for page in google_client().pages(kind.method, feed.parent, most=most):
            fields = msgspec.to_builtins(page)
            fields.pop("nextPageToken", None)
            body |= {key: body[key] + new if key in body else new for key, new in fields.items()}
    except ListingError as error:
        raise RecordingError(f"{kind.method.url(feed.parent)}: {error}") from error
    line = {"observed_at": observed_at, "url": kind.method.url(feed.parent), "body": body}
    return msgspec.json.encode(line) + b"\n"
