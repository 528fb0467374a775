"""The rows of the sheet that holds a workbook's table."""

import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.cells import cell_text
from sentivote.reviews.headers import HEAD_ROWS, Row
from sentivote.reviews.sheet_sizes import check_workbook_size


def open_workbook(stream: IO[bytes], packed_size: int) -> CalamineWorkbook:
    if zipfile.is_zipfile(stream):
        check_workbook_size(zipfile.ZipFile(stream), packed_size)
    stream.seek(0)
    return CalamineWorkbook.from_filelike(stream)


def sheet_rows(workbook: CalamineWorkbook, wanted: Collection[str]) -> Iterator[Row]:
    """The rows of every visible sheet with a `wanted` column, or else of the longest sheet."""
    sheets = [
        workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.height]
    headers = {sheet.name: header for sheet in sheets if (header := _header(sheet, wanted))}
    if len(set(headers.values())) > 1:
        raise InputError(
            "Its sheets hold different tables. Save the one that you mean by itself.",
            cells=f"They are {names.quoted(headers)}.",
        )
    longest = sorted(sheets, key=lambda sheet: sheet.height)[-1:]
    for sheet in [sheet for sheet in sheets if sheet.name in headers] or longest:
        yield from _rows(sheet)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    for cells in sheet.iter_rows():
        row = [cell_text(cell) for cell in cells]
        yield row if any(row) else []


def _header(sheet: CalamineSheet, wanted: Collection[str]) -> tuple[str, ...]:
    """The first row with a wanted name, unless it is a title or a line of a cover sheet."""
    for row in islice(_rows(sheet), HEAD_ROWS):
        filled = [cell for cell in row if cell]
        is_full = len(filled) > sheet.width / 2 and not any(cell.isdigit() for cell in filled)
        if is_full and any(names.plain(cell[:60]) in wanted for cell in filled):
            return tuple(row)
    return ()
