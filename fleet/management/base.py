from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from rich.console import Console
from rich.progress import Progress

from fleet.alerts.defaults import install_default_rules
from fleet.cli import COMMANDS
from fleet.store.schema import migrate


class FleetCommand(BaseCommand):
    """Migrates the database first, and leaves errors for `fleet.cli` to report in one line."""

    needs_database = True
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        self.help = COMMANDS[subcommand]
        self._called_from_command_line = False
        return super().create_parser(prog_name, subcommand, **kwargs)

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.needs_database:
            prepare_database()
        return super().execute(*args, **options)

    def say(self, line: str) -> None:
        """Text from Google must not reach the terminal as escape codes."""
        self.stdout.write("".join(c if c.isprintable() else " " for c in line))
        self.stdout.flush()


def prepare_database() -> None:
    migrate()
    install_default_rules()


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        yield partial(progress.advance, progress.add_task(title, total=total))


def between(lowest: int, highest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        digits = text.strip().replace(",", "").replace("_", "")
        if not digits.isdecimal() or not lowest <= int(digits) <= highest:
            raise ArgumentTypeError(f"give a whole number from {lowest:,} to {highest:,}")
        return int(digits)

    return number


def add_port(parser: ArgumentParser, default: int = 8000) -> None:
    parser.add_argument(
        "--port", type=between(0, 65_535), default=default, help=f"default: {default}"
    )


def add_address(parser: ArgumentParser, port: int = 8000) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    add_port(parser, port)
