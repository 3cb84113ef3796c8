"""Fleet's own settings, cut off from the developer's data. TEST_DATABASE_URL selects Postgres."""

import atexit
import os
import shutil
import tempfile

from fleet import environment

for variable in environment.VARIABLES:
    os.environ.pop(variable.name, None)
os.environ.update(
    FLEET_DATA_DIR=tempfile.mkdtemp(prefix="fleet-tests-"),
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    NO_GCE_CHECK="true",
)
atexit.register(shutil.rmtree, os.environ["FLEET_DATA_DIR"], ignore_errors=True)

from fleet.settings import *  # noqa: E402, F403

STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:  # noqa: F405
    # A file, unlike memory, lets the threads of `fleet poll` wait for each other.
    DATABASES["default"]["TEST"] = {"NAME": str(FLEET_DATA_DIR / "test.sqlite3")}  # noqa: F405
