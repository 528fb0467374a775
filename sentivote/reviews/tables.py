"""Any supported file, or a DataFrame -> tables with named columns."""

import re
import zipfile
import zlib
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from typing import IO, TypeAlias
from xml.parsers.expat import ExpatError

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from sentivote.errors import InputError
from sentivote.reviews import limits, names
from sentivote.reviews.cells import as_text, cell_text, unguard_formulas, without_objects
from sentivote.reviews.decoding import mended, open_text
from sentivote.reviews.delimited import delimited_tables
from sentivote.reviews.grids import grid_tables, in_chunks
from sentivote.reviews.headers import FIRST_UNNAMED
from sentivote.reviews.opening import JSON_SUFFIXES, SHEET_SUFFIXES, open_bytes
from sentivote.reviews.parquet import parquet_tables
from sentivote.reviews.records import json_tables
from sentivote.reviews.sheets import open_workbook, sheet_rows

Source: TypeAlias = str | Path | pd.DataFrame

CHUNK_ROWS = 20_000
_DAMAGE = (
    zipfile.BadZipFile,
    BadGzipFile,
    zlib.error,
    EOFError,
    CalamineError,
    ExpatError,
    pa.ArrowException,
)
_JSON_START = re.compile(r'\ufeff?\s*(\[\s*)?\{\s*"')


def source_name(source: Source) -> str:
    return str(source) if isinstance(source, str | Path) else type(source).__name__


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Start any complaint raised in the block with the name of the source."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(source)}: {error}", cells=error.cells) from None


def read_table(source: Source, encoding: str | None = None) -> pd.DataFrame:
    """The whole table, with every cell as text and "" where there is none."""
    with naming(source):
        return text_table(source, encoding, names.TEXT | names.LABEL)


def text_table(source: Source, encoding: str | None, wanted: Collection[str]) -> pd.DataFrame:
    table = mended(joined(iter_tables(source, encoding, wanted)))
    return pd.DataFrame({name: as_text(table[name]) for name in table})


def joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table from several, whose columns may differ. It has the `attrs` of the last."""
    parts = list(tables)
    limits.check_columns(len({name for part in parts for name in part}))
    table = without_objects(pd.concat(parts, ignore_index=True))
    table.attrs = parts[-1].attrs
    return table.fillna(dict.fromkeys(table.columns[table.dtypes == "str"], ""))


def iter_tables(
    source: Source, encoding: str | None, wanted: Collection[str], chunk_rows: int = CHUNK_ROWS
) -> Generator[pd.DataFrame]:
    """At least one table of up to `chunk_rows` rows. Parquet and DataFrames keep their columns' types.

    `wanted` holds the plain names of columns by which to know the header, the sheet or the JSON records.
    A table from a text file has its `attrs["encoding"]`. The cells are yet to be `mended`.
    """
    if isinstance(source, pd.DataFrame):
        yield from in_chunks(_with_plain_columns(source), chunk_rows)
        return
    if not isinstance(source, str | Path):
        raise InputError("Pass the path of a file, or a pandas DataFrame.")
    with _reading(source) as path:
        expanded = 0
        for table in _file_tables(path, encoding, wanted, chunk_rows):
            expanded += int(table.memory_usage(index=False).sum())
            limits.check_expanded_size(expanded, path.stat().st_size)
            yield table


def read_tabs(source: str | Path) -> dict[str, list[list[str]]]:
    """Every sheet of a workbook as text, from cell A1 and with its blank rows."""
    with naming(source), _reading(source) as path, path.open("rb") as stream:
        workbook = open_workbook(stream, path.stat().st_size)
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
        return {
            sheet.name: [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            for sheet in sheets
        }


@contextmanager
def _reading(source: str | Path) -> Iterator[Path]:
    """Yield the file's path, and turn whatever goes wrong in reading it into a message."""
    path = Path(source).expanduser()
    try:
        if not path.is_file():
            raise InputError(
                "It is not a file." if path.exists() else "There is no such file. Check the path."
            )
        yield path
    except (*_DAMAGE, UnicodeError, NotImplementedError) as error:
        raise InputError(
            "It is damaged, or not what its name says. Export or copy it again.", cells=f"({error})"
        ) from None
    except RecursionError:
        raise limits.too_deep() from None
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror or error}.") from None


def _file_tables(
    path: Path, encoding: str | None, wanted: Collection[str], chunk_rows: int
) -> Iterator[pd.DataFrame]:
    with open_bytes(path) as (stream, suffix):
        if suffix == ".parquet":
            yield from map(_with_plain_columns, parquet_tables(stream, path.stat().st_size, chunk_rows))
        elif suffix in SHEET_SUFFIXES:
            workbook = open_workbook(stream, path.stat().st_size)
            yield from grid_tables(sheet_rows(workbook, wanted), wanted, chunk_rows)
        else:
            with open_text(stream, encoding) as text:
                for table in _text_tables(text, suffix, wanted, chunk_rows):
                    table.attrs["encoding"] = text.encoding
                    yield table


def _text_tables(
    text: IO[str], suffix: str, wanted: Collection[str], chunk_rows: int
) -> Iterator[pd.DataFrame]:
    start = text.read(1024)
    if not start:
        raise InputError("It is empty. Check that the export finished.")
    if start.startswith(("PK\x03\x04", "PAR1", "%PDF", "\x1f")) or start.count("\x00") > 4:
        raise InputError(
            "It does not hold text. Give a Parquet, Excel or packed file its own extension; "
            "for UTF-16 without a byte-order mark, pass --encoding utf-16-le."
        )
    if suffix in JSON_SUFFIXES or _JSON_START.match(start):
        yield from json_tables(text, wanted, chunk_rows)
        return
    if suffix == ".txt":  # a review a line, as a rule
        wanted = {*wanted, FIRST_UNNAMED}
    for table in delimited_tables(text, wanted, chunk_rows):
        for name in table:
            table[name] = unguard_formulas(table[name])
        table.columns = names.distinct(unguard_formulas(pd.Series(table.columns)))
        yield table


def _with_plain_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with a named index among its columns, and distinct strings for names."""
    limits.check_columns(frame.shape[1])
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    header = [""] * frame.shape[1] if isinstance(frame.columns, pd.RangeIndex) else frame.columns
    frame = without_objects(frame.set_axis(names.distinct(header), axis=1).reset_index(drop=True))
    frame.attrs = {}
    return frame
