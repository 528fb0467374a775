"""CSV and its relatives: which separator and quoting a file uses, and its rows."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import limits
from sentivote.reviews.decoding import lines_of
from sentivote.reviews.grids import grid_tables
from sentivote.reviews.headers import HEAD_ROWS, Row, count_filled, count_names

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_QUOTINGS: tuple[dict[str, Any], ...] = ({}, {"escapechar": "\\"}, {"quoting": csv.QUOTE_NONE})
_QUOTING_ROWS = 2_000
_VALUE = re.compile(r'[^\s"\d]*\d[^\s"]*( [\d:]+)?')
_EXCEL_HINT = re.compile(r"sep=.\s*", re.IGNORECASE)


def delimited_tables(text: IO[str], wanted: Collection[str], chunk_rows: int) -> Iterator[pd.DataFrame]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    separator = _separator(list(islice(lines_of(text), 3 * HEAD_ROWS)), wanted)
    return grid_tables(_rows(text, separator, _quoting(text, separator)), wanted, chunk_rows)


def _rows(text: IO[str], separator: str, quoting: dict[str, Any]) -> Iterator[Row]:
    reader = _reader(text, separator, quoting)
    try:
        first: Row = next(reader, [])
        yield [] if _EXCEL_HINT.fullmatch(separator.join(first)) else first
        line = reader.line_num
        for row in reader:
            line += 1
            if line == reader.line_num:
                yield row
            else:
                line = reader.line_num
                yield from _swallowed_rows(row, separator) or [row]
    except csv.Error as error:
        line = _first_bad_line(_reader(text, separator, quoting))
        raise InputError(
            f"The row that starts on line {line} has a stray or unclosed quote ({error}). "
            'Inside a quoted text, write a quote twice (""), or export the file again.'
        ) from None


def _swallowed_rows(row: Row, separator: str) -> list[Row]:
    """The rows that a stray quote and a later one, such as an inch mark, made into one; else none."""
    # Only a cell that reaches over a line's end and past a separator can have swallowed a row.
    broken = [("\n" in cell or "\r" in cell) and separator in cell for cell in row]
    if sum(broken) != 1:
        return []
    cells = [f'"{cell}"' if is_broken else cell for cell, is_broken in zip(row, broken, strict=True)]
    rows = [line.split(separator) for line in re.split(r"[\r\n]+", separator.join(cells))]
    if {len(each) for each in rows} != {len(row)}:
        return []
    # Prose has commas too, so the lines must also agree in a column of numbers, dates or codes.
    each_has_text = all(len(each[broken.index(True)]) > 5 for each in rows)
    return rows if _has_value_column(rows) or (separator == "\t" and each_has_text) else []


def _first_bad_line(reader: Any) -> int:
    line = 1
    with suppress(csv.Error):
        for _ in reader:
            line = reader.line_num + 1
    return line


def _reader(text: IO[str], separator: str, quoting: dict[str, Any]) -> Any:
    return csv.reader(lines_of(text), delimiter=separator, skipinitialspace=True, strict=True, **quoting)


def _separator(lines: list[str], wanted: Collection[str]) -> str:
    """The separator that brings out most column names, or else splits the rows most evenly."""

    def merit(separator: str) -> tuple[int, float]:
        rows = list(filter(count_filled, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        widths = Counter(map(len, rows))
        if separator == _NO_SEPARATOR:
            evenness = 0.9  # prose has commas too, but not the same number in nine rows of ten
            headers = rows[:1]
        else:
            evenness = _evenness(rows)
            headers = [row for row in rows[:HEAD_ROWS] if len(row) > 1 and widths[len(row)] >= len(rows) / 4]
        return max((count_names(row, wanted) for row in headers), default=0), evenness

    if not any(map(str.strip, lines)):
        return ","
    return max(_SEPARATORS + _NO_SEPARATOR, key=merit)


def _evenness(rows: list[Row]) -> float:
    """The share of rows that have the usual number of cells, if that is more than one."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0 if rows else 1
    usual = widths.most_common(1)[0][0]
    even = [row for row in rows if len(row) == usual]
    share = len(even) / len(rows)
    # A column of numbers shows a table, whatever lines stand above and below it.
    return max(share, 0.95) if share >= 0.5 and len(even) > 2 and _has_value_column(even[1:]) else share


def _has_value_column(rows: list[Row]) -> bool:
    return any(all(map(_VALUE.fullmatch, column)) for column in zip(*rows, strict=True))


def _quoting(text: IO[str], separator: str) -> dict[str, Any]:
    """The first way of quoting under which the rows parse."""
    # Files of tabs or bare lines often quote nothing, and the first stray quote can come anywhere.
    may_be_bare = separator in ("\t", _NO_SEPARATOR)
    for quoting in _QUOTINGS if may_be_bare else _QUOTINGS[:2]:
        try:
            for _ in islice(_reader(text, separator, quoting), None if may_be_bare else _QUOTING_ROWS):
                pass
        except csv.Error:
            continue
        return quoting
    return _QUOTINGS[0]
