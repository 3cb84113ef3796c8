import io

from django.core.management import call_command
from django.db import connection


def test_the_migrations_match_the_models(db):
    output = io.StringIO()
    call_command("makemigrations", "--check", "--dry-run", stdout=output)
    assert output.getvalue() == "No changes detected\n"


def test_spans_are_kept_in_key_order_on_sqlite(db):
    with connection.cursor() as cursor:
        columns = connection.introspection.get_primary_key_columns(cursor, "store_span")
        assert set(columns) == {"node_id", "end"}
        if connection.vendor == "sqlite":
            cursor.execute("SELECT sql FROM sqlite_master WHERE name = 'store_span'")
            assert cursor.fetchone()[0].endswith("WITHOUT ROWID")
