from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from fleet.domain.errors import UserError
from fleet.domain.wording import counted
from fleet.ingest.replay import replay
from fleet.management.base import FleetCommand, between, progress_bar


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--interval",
            type=between(1, 366 * 86_400),
            metavar="SECONDS",
            help="the poll interval of the recording; default: the source's, or 60",
        )

    def handle(self, *args: Any, file: Path, interval: int | None, **options: Any) -> None:
        if not file.is_file():
            raise UserError(f"{file} is not a file.")
        with progress_bar("Replaying", 2 * file.stat().st_size) as advance:
            loaded, skipped = replay(file, interval, advance)
        older = f" Skipped {skipped:,} that were no newer than what is stored." if skipped else ""
        self.say(f"Loaded {counted(loaded, 'listing')}.{older}")
