"""Rows of cells, from a CSV file or a sheet -> tables: finds the header and drops what is not data."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivote.errors import InputError
from sentivote.reviews import limits, names

HEAD_ROWS = 60

Row = list[str]
_TOTALS = {"Total", "TOTAL", "Total:", "Totals", "Grand Total"}
_WORD = re.compile(r"[^\W\d]")
_NAME_LIKE = re.compile(r"[^\W\d][^.!?,。，]{0,40}|")


def grid_tables(rows: Iterator[Row], wanted: Collection[str], chunk_rows: int) -> Iterator[pd.DataFrame]:
    """Tables of up to `chunk_rows` rows; at least one. `wanted` holds plain names that mark the header.

    `attrs["short_rows"]` has the `count` and the `first` of the rows so far that had too few cells.
    """
    numbered = ((number, row) for number, row in enumerate(rows, 1) if _has_content(row))
    head = list(islice(numbered, HEAD_ROWS))
    if not head:
        raise InputError("It is empty. Check that the export finished.")
    start, header = _find_header([row for _, row in head], names.KNOWN | set(wanted))
    limits.check_columns(len(header))
    # `rows` goes on after the head; blank rows stand in for those dropped, so that numbers stay true.
    number = head[start - 1][0] if start else 0
    kept = dict(head)
    body = chain((kept.get(earlier, []) for earlier in range(number + 1, head[-1][0] + 1)), rows)
    short_rows: list[int] = []
    while True:
        chunk = list(islice(body, chunk_rows))
        table = _table(
            chunk if _is_regular(chunk, header) else _mended(chunk, header, number, short_rows), header
        )
        table.attrs["short_rows"] = short_rows and {"count": len(short_rows), "first": short_rows[0]}
        yield table
        number += len(chunk)
        if len(chunk) < chunk_rows:
            return


def _is_regular(chunk: list[Row], header: Row) -> bool:
    """A quick proof that no row needs mending."""
    if set(map(len, chunk)) != {len(header)}:
        return False
    first_cells = set(map(str.strip, map(itemgetter(0), chunk)))
    return first_cells.isdisjoint({"", header[0].strip(), *_TOTALS})


def _mended(chunk: list[Row], header: Row, rows_before: int, short_rows: list[int]) -> list[Row]:
    """The rows that hold data, each as wide as the header. The numbers of short ones join `short_rows`."""
    mended, width = [], len(header)
    for number, row in enumerate(chunk, rows_before + 1):
        # Exports that were joined end to end repeat the header.
        if not _has_content(row) or row == header or _is_filler(row, header):
            continue
        if _filled(row[width:]):
            raise InputError(
                f"Row {number} has {len(row)} cells and the header has {width}: {names.quoted(row, 6)}. "
                "Put quotes around a text that holds the separator, or export the file again."
            )
        if len(row) < width:
            short_rows.append(number)
        mended.append(row[:width] + [""] * (width - len(row)))
    return mended


def _table(rows: list[Row], header: Row) -> pd.DataFrame:
    cells = pa.array(list(chain.from_iterable(rows)), pa.large_string())
    columns = [cells.take(np.arange(first, len(cells), len(header))) for first in range(len(header))]
    return pa.table(columns, names.distinct(header)).to_pandas()


def _is_filler(row: Row, header: Row) -> bool:
    """A line of spaces, or a spreadsheet's row of totals."""
    if len(row) == 1:
        return row == [""] and len(header) > 1
    return (
        row[0] in _TOTALS and names.plain(header[0]) not in names.TEXT and not any(map(_WORD.search, row[1:]))
    )


def _has_content(row: Row) -> bool:
    # A lone "" is how a file of one column writes a review without text.
    return row == [""] or any(map(str.strip, row))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _find_header(head: Sequence[Row], known: Collection[str]) -> tuple[int, Row]:
    """Where the data starts, and the header: empty names if the file has none."""
    usual = Counter(map(_filled, reversed(head))).most_common(1)[0][0]
    full = [position for position, row in enumerate(head) if _filled(row) > usual / 2] or [0]

    def known_names(position: int) -> int:
        row = head[position]
        found = {names.plain(cell) for cell in row if len(cell) < 60} & set(known)
        # A title line may hold a name too ("Date:", "Reviews"), but then it is narrower than the header.
        return len(found) if position == full[0] or _filled(row) > _filled(head[full[0]]) else 0

    start = max(full, key=known_names)
    if known_names(start) or _looks_like_names(head[start], head[start + 1 :]):
        return start + 1, head[start]
    return 0, [""] * max(map(len, head))


def _looks_like_names(row: Row, below: Sequence[Row]) -> bool:
    recurs = any(cell and cell == other for later in below for cell, other in zip(row, later, strict=False))
    return len(row) > 1 and not recurs and all(_NAME_LIKE.fullmatch(cell.strip()) for cell in row)
