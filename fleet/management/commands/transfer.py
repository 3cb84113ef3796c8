from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from fleet.management.base import FleetCommand
from fleet.store.transfer import copy_from_sqlite


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the fleet.sqlite3 to copy from")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        rows = copy_from_sqlite(file)
        self.say(f"Copied {rows:,} rows. Keep using the same secret key.")
