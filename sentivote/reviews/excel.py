"""Writing .xlsx files: what a sheet can hold, and no trace of a write that failed."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.errors import InputError
from sentivote.files import DRAFT_PREFIX

_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15  # Excel keeps 15 digits


@contextmanager
def new_workbook(path: Path, row_by_row: bool = False) -> Iterator[Any]:
    """An XlsxWriter workbook that is saved if the block ends well. Its working files stay beside `path`."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=path.parent) as scratch:
        book = Workbook(path, {"tmpdir": scratch, "constant_memory": row_by_row, "nan_inf_to_errors": True})
        try:
            yield book
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for rows in filter(None, (sheet.row_data_fh for sheet in book.worksheets())):
                with suppress(OSError):  # on a full disk, closing fails as the write did
                    rows.close()


def check_fits(table: pd.DataFrame, rows_before: int = 0) -> None:
    """Raise InputError unless a sheet can hold the table's rows and the texts in it."""
    advice = "Write .csv or .parquet instead."
    if rows_before + len(table) > _ROWS:
        raise InputError(f"An Excel sheet holds {_ROWS:,} rows. {advice}")
    for _, column in table.reset_index(drop=True).select_dtypes(["str", "string", "category"]).items():
        texts = column.astype("str")
        for row, text in texts[texts.str.len() > _CELL_CHARACTERS / 2].items():
            if len(text.encode("utf-16-le")) > 2 * _CELL_CHARACTERS:
                raise InputError(
                    f"Row {rows_before + row + 1:,} has a text longer than an Excel cell "
                    f"({_CELL_CHARACTERS:,} characters, where an emoji counts as two). {advice}"
                )


def write_row(sheet: Any, row: int, values: Iterable[Any]) -> None:
    for column, value in enumerate(values):
        if isinstance(value, int) and abs(value) >= _EXACT_INTEGERS:
            sheet.write_string(row, column, str(value))
        elif not isinstance(value, str):
            sheet.write(row, column, value)
        elif value.startswith("<r>"):  # XlsxWriter would take it for markup of its own
            sheet.write_rich_string(row, column, value[0], value[1], value[2:])
        elif value:
            sheet.write_string(row, column, value)
