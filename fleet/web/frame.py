"""What surrounds every page: the navigation, and whether the data can be trusted."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from fleet.queries.health import vitals

NAVIGATION = {
    "overview": "Overview",
    "nodes": "Nodes",
    "operations": "Operations",
    "events": "Events",
    "backups": "Backups",
    "jobs": "Jobs",
    "sources": "Sources",
}


_SECTIONS = {"": "overview", "projects": "overview", "lustre": "backups", "add-source": "sources"}


def frame(request: HttpRequest) -> dict[str, Any]:
    actor = getattr(request, "actor", None)
    if actor is None:
        return {}
    now = timezone.now()
    return {
        "actor": actor,
        "navigation": NAVIGATION,
        "section": _section(request.path_info),
        "vitals": vitals(now),
        "now": now,
        "zone": timezone.get_current_timezone_name(),
        "demo": settings.FLEET_DEMO,
    }


def _section(path: str) -> str:
    first = path.split("/")[1]
    return _SECTIONS.get(first, first)
