from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

from fleet import environment
from fleet.domain.errors import UserError
from fleet.management.base import FleetCommand


class Command(FleetCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a new folder, usable as FLEET_DATA_DIR")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise UserError("Back Postgres up with pg_dump, and keep the secret key with the dump.")
        if folder.exists():
            raise UserError(f"{folder} exists already. Name a new folder.")
        folder.mkdir(mode=0o700, parents=True)
        environment.private_file(folder / environment.KEY_FILE).write_text(settings.SECRET_KEY)
        copy = environment.private_file(folder / environment.DATABASE_FILE)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(copy)])
        self.say(f"Saved the database and the secret key in {folder}.")
