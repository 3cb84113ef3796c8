import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from fleet.domain.wording import counted
from fleet.ingest.recording import RecordingError, record_line, recordable_feeds
from fleet.ingest.rounds import poll_everything
from fleet.management.base import FleetCommand, progress_bar
from fleet.management.summary import require_sources, summarise


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="added to if it exists")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        require_sources()
        with file.open("ab") as recording:
            poll_everything()
            complete = summarise(self.say)
            feeds, saved = recordable_feeds(), 0
            with progress_bar("Recording", len(feeds)) as advance:
                for feed in feeds:
                    try:
                        recording.write(record_line(feed))
                        saved += 1
                    except RecordingError as error:
                        self.say(f"FAILED {error}")
                    advance(1)
        self.say(f"Saved {counted(saved, 'listing')} to {file}.")
        if not complete or saved < len(feeds):
            sys.exit(1)
