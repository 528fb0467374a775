"""Rows of cells, from a CSV file or a sheet -> tables: finds the header and drops what is not data."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivote.errors import InputError
from sentivote.reviews import limits, names

HEAD_ROWS = 100
_NAME_CHARACTERS = 60

Row = list[str]
_TOTALS = {"Total", "TOTAL", "Total:", "Totals", "Grand Total"}
_WORD = re.compile(r"[^\W\d]")
_NAME_LIKE = re.compile(r"[^\W\d][^.!?,。，]{0,40}|")


def grid_tables(rows: Iterator[Row], wanted: Collection[str], chunk_rows: int) -> Iterator[pd.DataFrame]:
    """Tables of up to `chunk_rows` rows; at least one. `wanted` holds plain names that mark the header.

    `attrs["short_rows"]` has the `count` and the `first` of the rows so far that had too few cells.
    """
    head, start, header = find_header(rows, wanted)
    number, body = start, chain(head[start:], rows)
    short_rows: list[int] = []
    while True:
        chunk = list(islice(body, chunk_rows))
        is_even = set(map(len, chunk)) <= {len(header)}
        table = _table(chunk if is_even else _evened(chunk, len(header), number, short_rows), header)
        table = without_filler(table, header)
        if short_rows:
            table.attrs["short_rows"] = {"count": len(short_rows), "first": short_rows[0]}
        yield table
        number += len(chunk)
        if len(chunk) < chunk_rows:
            return


def in_chunks(table: pd.DataFrame, chunk_rows: int) -> Iterator[pd.DataFrame]:
    """At least one chunk, so that an empty table still shows its columns."""
    for start in range(0, max(len(table), 1), chunk_rows):
        yield table.iloc[start : start + chunk_rows]


def find_header(rows: Iterator[Row], wanted: Collection[str]) -> tuple[list[Row], int, Row]:
    """The rows taken from `rows`, where among them the data starts, and the header (blank if none)."""
    head = list(islice(rows, HEAD_ROWS))
    filled = {position: count for position, row in enumerate(head) if (count := _filled(row))}
    if not filled:
        raise InputError("It is empty. Check that the export finished.")
    limits.check_columns(max(map(len, head)))
    usual = Counter(reversed(filled.values())).most_common(1)[0][0]
    full = [position for position, count in filled.items() if count > usual / 2]

    def known_names(position: int) -> int:
        # A title line may hold a name too ("Date:", "Reviews"), but then it is narrower than the header.
        could_be_header = position == full[0] or filled[position] > filled[full[0]]
        return could_be_header * count_names(head[position], wanted)

    best = max(full, key=known_names)
    if known_names(best) or _looks_like_names(head[best], head[best + 1 :]):
        return head, best + 1, head[best]
    return head, 0, [""] * max(map(len, head))


def count_names(row: Row, wanted: Collection[str]) -> int:
    """How many different column names, known or wanted, the row holds."""
    plain = {names.plain(cell) for cell in row if len(cell) < _NAME_CHARACTERS}
    return sum(name in names.KNOWN or name in wanted for name in plain)


def without_filler(table: pd.DataFrame, header: Row) -> pd.DataFrame:
    """Drop blank rows, a spreadsheet's totals, and the header where exports were joined end to end."""

    def is_filler(row: Row) -> bool:
        if not _filled(row):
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
        if _filled(row[width:]):
            raise InputError(
                f"Row {number} has {len(row)} cells and the header has {width}: {names.quoted(row, 6)}. "
                "Put quotes around a text that holds the separator, or export the file again."
            )
        if len(row) == width:
            evened.append(row)
        elif _filled(row):
            evened.append(row[:width] + [""] * (width - len(row)))
            if len(row) < width:
                short_rows.append(number)
    return evened


def _table(rows: list[Row], header: Row) -> pd.DataFrame:
    cells = pa.array(list(chain.from_iterable(rows)), pa.large_string())
    columns = [cells.take(np.arange(first, len(cells), len(header))) for first in range(len(header))]
    return pa.table(columns, names.distinct(header)).to_pandas()


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _looks_like_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row with no known name is a header. In doubt it is a review, so that none is lost."""
    pairs = [pair for later in below for pair in zip(row, later, strict=False)]
    recurs = any(name and name == cell for name, cell in pairs)
    heads_numbers = any(cell.isdigit() for _, cell in pairs)
    single_words = not any(" " in name.strip() for name in row)
    name_like = all(_NAME_LIKE.fullmatch(name.strip()) for name in row)
    return len(row) > 1 and name_like and not recurs and (heads_numbers or single_words)
