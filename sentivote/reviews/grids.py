"""Rows of cells, from a CSV file or a sheet -> tables, without the rows that are not data."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.headers import HEAD_ROWS, Row, count_filled, find_header

_BATCH_ROWS = 300  # more rows alive at once keep the garbage collector busy
_TOTALS = {"Total", "TOTAL", "Total:", "Totals", "Grand Total"}
_WORD = re.compile(r"[^\W\d]")


def grid_tables(rows: Iterator[Row], wanted: Collection[str], chunk_rows: int) -> Iterator[pd.DataFrame]:
    """Tables of up to `chunk_rows` rows; at least one. `wanted` holds plain names that mark the header.

    `attrs["notes"]` has sentences for the summary, about the rows so far.
    """
    head = list(islice(rows, HEAD_ROWS))
    header = find_header(head, wanted)
    number, body, width = header.start, chain(head[header.start :], rows), len(header.cells)
    short_rows: list[int] = []
    while True:
        first, batches = number, []
        while batch := list(islice(body, min(_BATCH_ROWS, first + chunk_rows - number))):
            is_even = set(map(len, batch)) <= {width}
            even = batch if is_even else _evened(batch, width, number, short_rows)
            batches.append(pa.array(even, pa.list_(pa.large_string())).values)
            number += len(batch)
        table = _without_filler(_table(batches, header.cells), header.cells)
        table.attrs["notes"] = list(filter(None, [header.note, _short_rows_note(short_rows)]))
        yield table
        if number < first + chunk_rows:
            return


def in_chunks(table: pd.DataFrame, chunk_rows: int) -> Iterator[pd.DataFrame]:
    """At least one chunk, so that an empty table still shows its columns."""
    for start in range(0, max(len(table), 1), chunk_rows):
        yield table.iloc[start : start + chunk_rows]


def _without_filler(table: pd.DataFrame, header: Row) -> pd.DataFrame:
    """Drop blank rows, a spreadsheet's totals, and the header where exports were joined end to end."""

    def is_filler(row: Row) -> bool:
        if not count_filled(row):
            return len(row) > 1  # a lone "" is how a file of one column writes a review without text
        is_total = row[0] in _TOTALS and not any(map(_WORD.search, row[1:]))
        return row == header or (is_total and names.plain(header[0]) not in names.TEXT)

    suspects = table[table.iloc[:, 0].str.strip().isin(["", header[0].strip(), *_TOTALS])]
    rows = zip(suspects.index, suspects.to_numpy().tolist(), strict=True)
    fillers = [position for position, row in rows if is_filler(row)]
    return table.drop(fillers) if fillers else table


def _evened(chunk: list[Row], width: int, rows_before: int, short_rows: list[int]) -> list[Row]:
    """The rows that are not blank, each `width` cells wide. The numbers of short ones join `short_rows`."""
    evened = []
    for number, row in enumerate(chunk, rows_before + 1):
        if len(row) == width:
            evened.append(row)
        elif count_filled(row[width:]):
            raise InputError(
                f"Row {number} has {len(row)} cells and the header has {width}. "
                "Put quotes around a text that holds the separator, or export the file again.",
                cells=f"The row holds {names.quoted(row, 6)}.",
            )
        elif count_filled(row) and row != ["```"]:  # which ends a table that was copied from a chat
            evened.append(row[:width] + [""] * (width - len(row)))
            if len(row) < width:
                short_rows.append(number)
    return evened


def _short_rows_note(short_rows: list[int]) -> str:
    if not short_rows:
        return ""
    return (
        f"Rows with fewer cells than the header: {len(short_rows):,}, from row {short_rows[0]}. "
        "Check for a line break outside quotes, or a file cut short."
    )


def _table(batches: list[pa.Array], header: Row) -> pd.DataFrame:
    """`batches` hold the cells, row after row."""
    cells = pa.chunked_array(batches, pa.large_string()).combine_chunks()
    columns = [cells.take(np.arange(first, len(cells), len(header))) for first in range(len(header))]
    return pa.table(columns, names.distinct(header)).to_pandas()
