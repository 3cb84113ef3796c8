"""What a command says after polling."""

from collections.abc import Callable

from django.utils import timezone

from fleet.domain.errors import UserError
from fleet.domain.feeds import Api, Health
from fleet.domain.wording import counted
from fleet.queries.clusters import ClusterListFilter, list_clusters
from fleet.queries.paging import every_row
from fleet.queries.sources import SourceFilter, list_sources, troubles, watched_projects


def require_sources() -> None:
    if not watched_projects(include_paused=False):
        raise UserError("No project is being watched. Add one with `fleet source add PROJECT`.")


def summarise(say: Callable[[str], None]) -> bool:
    """False if any listing failed."""
    now = timezone.now()
    clusters = every_row(list_clusters, ClusterListFilter(), now)
    failures = [each for each in troubles(now) if each.health is Health.FAILING]
    for source in every_row(list_sources, SourceFilter(), now):
        if source.paused:
            continue
        own = [cluster for cluster in clusters if cluster.project == source.project]
        listings = counted(source.feeds[Health.OK] + source.feeds[Health.STALE], "listing")
        nodes = counted(sum(cluster.nodes for cluster in own), "node")
        say(f"{source.project}: {listings}, {counted(len(own), 'cluster')}, {nodes}")
        for api in Api:
            if source.apis[api] is Health.NOT_ENABLED:
                say(f"  {api.label} is not enabled.")
        for failure in failures:
            if failure.project == source.project:
                say(f"  FAILED {failure.listings}: {failure.cause}")
                say(f"    {failure.remedy}")
    return not failures
