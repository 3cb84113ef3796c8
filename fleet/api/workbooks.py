from collections.abc import Mapping
from datetime import date, datetime
from operator import attrgetter
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import xlsxwriter
from django.http import FileResponse

from fleet.api.exports import Batches, column_names, flattened
from fleet.domain.errors import UserError
from fleet.domain.wording import clipped

MAX_ROWS = 1_048_575
_MAX_CELL = 32_767


def workbook_response(name: str, sheets: Mapping[str, tuple[type, Batches]]) -> FileResponse:
    """One sheet for each type of row. Rows go to disk as they come, and times are in UTC."""
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(file, options)
        for title, (row_type, batches) in sheets.items():
            _write_sheet(book, title, column_names(row_type), batches)
        book.close()
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.xlsx")


def _write_sheet(book: Any, title: str, names: list[str], batches: Batches) -> None:
    sheet = book.add_worksheet(title[:31])
    time_format = book.add_format({"num_format": 'yyyy-mm-dd hh:mm:ss "UTC"'})
    date_format = book.add_format({"num_format": "yyyy-mm-dd"})
    sheet.set_column(0, len(names) - 1, 22)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, names, book.add_format({"bold": True}))
    values_of, line = attrgetter(*names), 0
    for rows in batches:
        if line + len(rows) > MAX_ROWS:
            raise UserError(f"A sheet holds {MAX_ROWS:,} rows. Narrow the filter, or use CSV.")
        for row in rows:
            line += 1
            for column, value in enumerate(values_of(row)):
                if isinstance(value, list | tuple | dict):
                    value = flattened(value)
                if isinstance(value, str):
                    # Never `write`, which would make a formula of text that starts with "=".
                    if value:
                        sheet.write_string(line, column, clipped(value, _MAX_CELL))
                elif isinstance(value, bool):
                    sheet.write_boolean(line, column, value)
                elif isinstance(value, date):
                    style = time_format if isinstance(value, datetime) else date_format
                    sheet.write_datetime(line, column, value, style)
                elif value is not None:
                    sheet.write_number(line, column, value)
    sheet.autofilter(0, 0, line, len(names) - 1)
