from typing import Any

from django.conf import settings

from fleet.celery import app
from fleet.domain.errors import UserError
from fleet.management.base import FleetCommand
from fleet.management.processes import stop_with_supervisor


class Command(FleetCommand):
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.FLEET_REDIS_URL:
            raise UserError("Without REDIS_URL, beat runs inside `fleet worker` and is not needed.")
        stop_with_supervisor()
        app.Beat(quiet=True, redirect_stdouts=False).run()
