import sys
from typing import Any

from fleet.ingest.rounds import poll_everything
from fleet.management.base import FleetCommand
from fleet.management.summary import require_sources, summarise


class Command(FleetCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        require_sources()
        poll_everything()
        if not summarise(self.say):
            sys.exit(1)
