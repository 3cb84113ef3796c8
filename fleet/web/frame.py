"""What surrounds every page: the navigation, and whether the data can be trusted."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from fleet.queries.alerts import count_firing
from fleet.queries.health import vitals

NAVIGATION = {
    "overview": "Overview",
    "alerts": "Alerts",
    "nodes": "Nodes",
    "changes": "History",
    "operations": "Operations",
    "backups": "Backups",
    "jobs": "Jobs",
    "reports": "Reports",
    "sources": "Settings",
}
# The first part of an address, where it is not the name of its section.
_SECTIONS = {
    "": "overview",
    "projects": "overview",
    "incidents": "changes",
    "events": "changes",
    "lustre": "backups",
    "settings": "sources",
}


def frame(request: HttpRequest) -> dict[str, Any]:
    actor = getattr(request, "actor", None)
    if actor is None:
        return {}
    now, firing = timezone.now(), count_firing()
    return {
        "actor": actor,
        "navigation": NAVIGATION,
        "section": _section(request.path_info),
        "vitals": vitals(now),
        "firing": firing,
        "firing_count": sum(firing.values()),
        "now": now,
        "zone": timezone.get_current_timezone_name(),
        "demo": settings.FLEET_DEMO,
    }


def _section(path: str) -> str:
    first = path.split("/")[1]
    return _SECTIONS.get(first, first)
