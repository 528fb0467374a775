"""Rows of cells, from a CSV file or a sheet -> tables: finds the header and drops what is not data."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import limits, names

HEAD_ROWS = 60

Row = list[str]
_NAME_LIKE = re.compile(r"[^\W\d][^.!?,。，]{0,40}|")


def grid_tables(rows: Iterator[Row], wanted: Collection[str], chunk_rows: int) -> Iterator[pd.DataFrame]:
    """Tables of up to `chunk_rows` rows; at least one. `wanted` holds plain names that mark the header."""
    numbered = ((number, row) for number, row in enumerate(rows, 1) if _has_content(row))
    head = list(islice(numbered, HEAD_ROWS))
    if not head:
        raise InputError("It is empty. Check that the export finished.")
    start, header = _find_header([row for _, row in head], names.KNOWN | set(wanted))
    limits.check_columns(len(header))
    body = (
        row if len(row) == len(header) else _fitted(row, len(header), number)
        for number, row in chain(head[start:], numbered)
        if row != header  # exports joined end to end repeat it
    )
    columns = names.distinct(header)
    while True:
        chunk = list(islice(body, chunk_rows))
        yield pd.DataFrame(chunk, columns=columns, dtype="str")
        if len(chunk) < chunk_rows:
            return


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


def _fitted(row: Row, width: int, number: int) -> Row:
    if _filled(row[width:]):
        raise InputError(
            f"Row {number} has {len(row)} cells and the header has {width}: {names.quoted(row, 6)}. "
            "Put quotes around a text that holds the separator, or export the file again."
        )
    return row[:width] + [""] * (width - len(row))
