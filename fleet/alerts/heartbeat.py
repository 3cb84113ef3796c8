"""Pings a URL while Fleet works, so that a watchdog elsewhere notices when it stops."""

import logging
from datetime import datetime, timedelta

from django.conf import settings

from fleet.notify.sender import Verdict, ping
from fleet.queries.health import is_working

EVERY = timedelta(minutes=1)

logger = logging.getLogger(__name__)


def beat(now: datetime) -> None:
    if is_working(now):
        result = ping(settings.FLEET_HEARTBEAT_URL, allow=settings.FLEET_WEBHOOK_ALLOW)
        if result.verdict is not Verdict.DELIVERED:
            logger.warning(
                "The heartbeat failed: %s", result.reply, extra={"status": result.status}
            )
