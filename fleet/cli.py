"""The `fleet` command. It loads Django only once there is work to do, so that help is instant."""

import os
import signal
import sys
from contextlib import ExitStack

COMMANDS = {
    "demo": "Try Fleet on a simulated fleet, with no Google account",
    "up": "Run the web server, beat and a worker on this machine",
    "web": "Run only the web server",
    "worker": "Run only a worker",
    "beat": "Run only the scheduler (needs REDIS_URL)",
    "source": "Add, list or remove the projects that Fleet watches",
    "poll": "Poll every feed once, now",
    "token": "Create, list or revoke API tokens",
    "doctor": "Check the database, broker, workers, credentials and permissions",
    "backup": "Copy the SQLite database and the secret key",
    "transfer": "Copy a SQLite database into Postgres",
    "record": "Save every listing to a file, without its secrets",
    "replay": "Load a recording",
    "simulate": "Serve a simulation of Google's APIs",
}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        lines = (f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
        sys.stdout.write("Usage: fleet COMMAND [--help]\n\n" + "\n".join(lines) + "\n")
    elif arguments == ["--version"]:
        from importlib.metadata import version

        sys.stdout.write(f"fleet {version('fleet-dashboard')}\n")
    else:
        try:
            _run(arguments)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)


def _run(arguments: list[str]) -> None:
    import django
    from django.core import management
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    from fleet import environment
    from fleet.domain.errors import UserError

    os.environ["DJANGO_SETTINGS_MODULE"] = "fleet.settings"
    with ExitStack() as stack:
        try:
            if arguments[0] in ("demo", "simulate"):
                stack.enter_context(environment.throwaway())
            django.setup()
            if arguments[0] not in {*management.get_commands(), "help"}:
                raise UserError(f"There is no command “{arguments[0]}”. See `fleet --help`.")
            management.execute_from_command_line(["fleet", *arguments])
        except (UserError, management.CommandError, ImproperlyConfigured, OSError) as error:
            sys.exit(f"fleet: {str(error).removeprefix('Error: ')}")
        except OperationalError as error:
            sys.exit(f"fleet: The database cannot be used: {str(error).splitlines()[0]}")
