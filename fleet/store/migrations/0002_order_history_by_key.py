"""On SQLite, store the history tables in the order of their keys, so that reads are sequential.

Django cannot declare WITHOUT ROWID. A later migration that rebuilds one of these tables loses it,
and must do this again.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def rebuild(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor != "sqlite":
        return
    for name in ("Span", "Rollup", "Census"):
        model = apps.get_model("store", name)
        create, parameters = editor.table_sql(model)
        # The tables are still empty.
        editor.delete_model(model)
        editor.execute(f"{create} WITHOUT ROWID", parameters or None)


class Migration(migrations.Migration):
    dependencies = [("store", "0001_initial")]
    operations = [migrations.RunPython(rebuild)]
