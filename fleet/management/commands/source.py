from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from fleet.actions.sources import SourceInput, remove_source, watch_project
from fleet.domain.roles import COMMAND_LINE
from fleet.management.base import FleetCommand
from fleet.queries.paging import every_row
from fleet.queries.sources import SourceFilter, list_sources


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True, metavar="add|list|remove")
        add = verbs.add_parser("add", help="watch a project, or change how it is watched")
        add.add_argument("project")
        add.add_argument("--location", action="append", help="a region; default: all")
        add.add_argument("--interval", metavar="SECONDS", help="default: 60")
        verbs.add_parser("list", help="show each project and its health")
        remove = verbs.add_parser("remove", help="stop watching a project, and keep its history")
        remove.add_argument("project")
        remove.add_argument("--purge", action="store_true", help="delete its history too")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        if verb == "add":
            given = {
                "project": options["project"],
                "locations": options["location"] and ",".join(options["location"]),
                "interval": options["interval"],
            }
            source = watch_project(COMMAND_LINE, SourceInput.parse(given))
            self.say(
                f"Watching {source.project} in {_schedule(source.locations, source.interval)}."
            )
        elif verb == "remove":
            remove_source(COMMAND_LINE, options["project"], purge=options["purge"])
            self.say(f"Removed. Its history is {'deleted' if options['purge'] else 'kept'}.")
        else:
            for row in every_row(list_sources, SourceFilter(), timezone.now()):
                health = "paused" if row.paused else row.health
                self.say(f"{row.project:<30} {health:<12} {_schedule(row.locations, row.interval)}")


def _schedule(locations: list[str], interval: int) -> str:
    return f"{', '.join(locations) or 'all regions'}, every {interval} s"
