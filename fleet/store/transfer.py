"""The move from SQLite to Postgres."""

from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.recorder import MigrationRecorder

from fleet.domain.errors import UserError
from fleet.store.bulk import write_rows
from fleet.store.models import Destination, Source, Token, User

_OLD = "sqlite"
_BATCH = 5000


def copy_from_sqlite(file: Path) -> int:
    """Copies every row or none. Returns how many."""
    if connection.vendor != "postgresql":
        raise UserError("Set DATABASE_URL to the Postgres database to copy into.")
    if not file.is_file():
        raise UserError(f"{file} is not a file.")
    if any(model._default_manager.exists() for model in (Source, User, Token, Destination)):
        raise UserError("The Postgres database is in use already. Copy into a new one.")
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(file)}
    connections.settings[_OLD] = connections.configure_settings({"default": sqlite})["default"]
    _require_same_schema(file)
    models = list(apps.get_app_config("store").get_models(include_auto_created=True))
    copied = 0
    # Foreign keys are checked at commit, so the tables can come in any order.
    with transaction.atomic(using=_OLD), transaction.atomic():
        for model in models:
            model._default_manager.all().delete()
        for model in models:
            columns = [field.attname for field in model._meta.concrete_fields]
            rows = model._default_manager.using(_OLD).values_list(*columns).iterator()
            while batch := list(islice(rows, _BATCH)):
                write_rows(model, columns, batch)
                copied += len(batch)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
    return copied


def _require_same_schema(file: Path) -> None:
    try:
        applied = MigrationRecorder(connections[_OLD]).applied_migrations()
    except DatabaseError:
        applied = {}
    if applied.keys() != MigrationRecorder(connection).applied_migrations().keys():
        raise UserError(
            f"{file} is not a database of this version of Fleet. Run Fleet on it first."
        )
