"""Every setting that Fleet reads from the environment. docs/settings.md is generated from here."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_data_path


@dataclass(frozen=True)
class Variable:
    name: str
    default: str
    meaning: str

    def read(self) -> str:
        return os.environ.get(self.name, "").strip()

    def read_list(self) -> list[str]:
        return self.read().lower().replace(",", " ").split()


DATA_DIR = Variable(
    "FLEET_DATA_DIR",
    "The platform's user data folder",
    "Holds the SQLite file and the generated secret key, private to the user.",
)
SECRET_KEY = Variable(
    "FLEET_SECRET_KEY",
    "A generated key, which suits one machine",
    "Signs cookies and encrypts destinations. Every process needs the same one.",
)
DATABASE_URL = Variable(
    "DATABASE_URL", "SQLite", "Use Postgres, such as `postgres://fleet:PASSWORD@db/fleet`."
)
REDIS_URL = Variable(
    "REDIS_URL",
    "A broker inside one worker",
    "Use Redis as the broker, such as `redis://redis:6379/0`. Needed for a separate `fleet beat`.",
)
URL = Variable(
    "FLEET_URL",
    "Loopback, and the `--host` given",
    "The address that users open. Gives links in alerts, allowed hosts and secure cookies.",
)
GOOGLE_ENDPOINT = Variable(
    "FLEET_GOOGLE_ENDPOINT",
    "Google itself",
    "Send every Google request to `{endpoint}/{google host}/{path}`, without credentials.",
)
WEBHOOK_ALLOW = Variable(
    "FLEET_WEBHOOK_ALLOW",
    "None",
    "Comma-separated CIDRs that webhooks may reach although they are not public.",
)
HEARTBEAT_URL = Variable(
    "FLEET_HEARTBEAT_URL",
    "None",
    "Fetched every minute while polling and alerting work, for a watchdog that runs elsewhere.",
)
OIDC_ISSUER = Variable(
    "FLEET_OIDC_ISSUER", "None", "Offer single sign-on, such as with `https://accounts.google.com`."
)
OIDC_CLIENT_ID = Variable("FLEET_OIDC_CLIENT_ID", "None", "The OAuth client's id.")
OIDC_CLIENT_SECRET = Variable("FLEET_OIDC_CLIENT_SECRET", "None", "The OAuth client's secret.")
OIDC_DOMAINS = Variable(
    "FLEET_OIDC_DOMAINS",
    "None",
    "Comma-separated email domains whose people may sign in. Required with an issuer.",
)
RETENTION_DAYS = Variable(
    "FLEET_RETENTION_DAYS",
    "400",
    "Days to keep detail after it was last seen, from 30 to 10000. Daily totals are kept for good.",
)

KEY_FILE = "secret_key"
DATABASE_FILE = "fleet.sqlite3"

# `fleet demo` sets this to its own data folder, so that no other folder can be opened by mistake.
DEMO = "FLEET_DEMO"

# `fleet up` sets this for its parts, so that links in alerts reach it without FLEET_URL.
SERVED_AT = "FLEET_SERVED_AT"

VARIABLES = [each for each in list(globals().values()) if isinstance(each, Variable)]


@contextmanager
def throwaway() -> Iterator[None]:
    """Settings for a demo, which is open to all and so must never see real data."""
    with TemporaryDirectory(prefix="fleet-demo-") as folder:
        for variable in VARIABLES:
            os.environ.pop(variable.name, None)
        os.environ[WEBHOOK_ALLOW.name] = "127.0.0.1"
        os.environ.update({DATA_DIR.name: folder, DEMO: folder, "NO_GCE_CHECK": "true"})
        yield


def data_dir() -> Path:
    folder = Path(DATA_DIR.read() or user_data_path("fleet")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_file(path: Path) -> Path:
    """The folder may have existed with wider permissions, so each file guards itself."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    if key := SECRET_KEY.read():
        return key
    path = folder / KEY_FILE
    with FileLock(folder / "secret_key.lock"):
        if not private_file(path).read_text():
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text().strip()


def reference() -> str:
    rows = "".join(f"| `{each.name}` | {each.default} | {each.meaning} |\n" for each in VARIABLES)
    return (
        "<!-- Generated: python -m fleet.environment > docs/settings.md -->\n"
        "# Settings\n\n"
        "Fleet reads these environment variables, none of which is required. `fleet demo` ignores\n"
        "them all. For credentials, see [Google access](google-access.md).\n\n"
        f"| Variable | Default | Meaning |\n|---|---|---|\n{rows}"
    )


if __name__ == "__main__":
    sys.stdout.write(reference())
