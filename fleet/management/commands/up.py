from argparse import ArgumentParser
from typing import Any

from fleet.actions.sources import SourceInput, watch_project
from fleet.domain.roles import COMMAND_LINE
from fleet.management.base import FleetCommand, add_address
from fleet.management.processes import listen, run_together
from fleet.queries.sources import watched_projects


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", action="append", default=[], help="a project to watch")
        add_address(parser)

    def handle(self, *args: Any, project: list[str], host: str, port: int, **options: Any) -> None:
        listen(host, port).close()
        for source in [SourceInput.parse({"project": each}) for each in project]:
            if source.project not in watched_projects(include_paused=False):
                watch_project(COMMAND_LINE, source)
        run_together(host, port)
