"""The quick way through a CSV file that a program wrote.

Arrow parses several times faster than the `csv` module, but lets an unclosed quote swallow the rows after
it. So it gets only files that are first shown to be well formed, which both read alike.
"""

import re
from collections.abc import Iterator
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sentivote.reviews import limits, names
from sentivote.reviews.grids import Row, in_chunks, without_filler

_BLOCK_CHARACTERS = 1 << 21
_WIDTHS = range(2, 64)  # the pattern of a wider row is slow to match


def is_tidy(text: IO[str], separator: str, width: int) -> bool:
    """Whether every line after the first is blank or has `width` well-quoted cells, none led by a space."""
    cell = f'(?:"(?:[^"]|"")*"|[^"{separator}\r\n ][^"{separator}\r\n]*)?'
    rows = f"^(?:(?:{cell}(?:{re.escape(separator)}{cell}){{{width - 1}}})?\r?\n)*$"
    return width in _WIDTHS and all(
        len(block) < limits.LINE_CHARACTERS and pc.match_substring_regex(pa.scalar(block), rows).as_py()
        for block in _blocks(text)
    )


def tidy_tables(text: IO[str], separator: str, header: Row, chunk_rows: int) -> Iterator[pd.DataFrame]:
    columns = names.distinct(header)
    for block in _blocks(text):
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=columns, block_size=len(block) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.large_string())),
        )
        yield from in_chunks(without_filler(table.to_pandas(), header), chunk_rows)


def _blocks(text: IO[str]) -> Iterator[bytes]:
    """What follows the first line, in blocks that end where a row does."""
    text.seek(0)
    text.readline()
    while block := text.read(_BLOCK_CHARACTERS):
        lines = [block, text.readline(limits.LINE_CHARACTERS)]
        quotes, size = block.count('"') + lines[1].count('"'), 0
        while quotes % 2 and size < limits.REVIEW_CHARACTERS and lines[-1]:
            lines.append(text.readline(limits.LINE_CHARACTERS))
            quotes, size = quotes + lines[-1].count('"'), size + len(lines[-1])
        yield "".join([*lines, "\n"]).replace("\ufeff", "").encode()
