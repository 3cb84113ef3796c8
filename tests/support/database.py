import re
from contextlib import contextmanager

from django.apps import apps
from django.db import connection


@contextmanager
def writes():
    """The names of the tables that are written to, once for each row."""
    tables = []

    def watch(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if match := re.match(
            r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "store_(\w+)"', sql
        ):
            tables.extend([match[1]] * max(context["cursor"].rowcount, 1))
        return result

    with connection.execute_wrapper(watch):
        yield tables


def everything_stored():
    return repr([list(model.objects.values()) for model in apps.get_models()])
