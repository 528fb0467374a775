"""Tables -> files, in the format that the extension names. A file appears whole or not at all."""

import errno
import gzip
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivote.errors import InputError, SentivoteError
from sentivote.files import MANIFEST, is_stored, published
from sentivote.reviews import excel
from sentivote.reviews.cells import as_text, guard_formulas, without_objects
from sentivote.reviews.grids import in_chunks

Write = Callable[[pd.DataFrame], None]

_CHUNK_ROWS = 50_000


def check_output(path: str | Path, inputs: Iterable[object] = ()) -> None:
    """Raise InputError unless a table can be written at `path` without replacing one of the `inputs`."""
    _writer_for(Path(path))
    check_writable(path, inputs)


def check_cells(path: str | Path, frames: Iterable[pd.DataFrame]) -> None:
    """Raise InputError if the format of `path` cannot hold as many rows or as long a text as a frame has."""
    if _writer_for(Path(path)) is _xlsx:
        for frame in frames:
            excel.check_fits(without_objects(frame))


def check_writable(path: str | Path, inputs: Iterable[object] = ()) -> None:
    """As `check_output`, for a file of any kind."""
    # Resolved, since `new/../reviews.csv` comes to exist once writing has made the folder `new`.
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    folder = next(parent for parent in target.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path} cannot be written: {folder} is not a folder that you may write in.")
    if is_stored(target):
        raise InputError(f"{path} is a part of a workspace, a snapshot or a model. Choose another name.")
    files = (Path(source).expanduser() for source in inputs if isinstance(source, str | Path))
    if target.exists() and any(file.exists() and file.samefile(target) for file in files):
        raise InputError(
            f"{path} is also an input, or was one, and would be overwritten. Choose another name."
        )


def check_new_folder(folder: Path) -> None:
    """Raise InputError unless `folder` can be made, or is there and empty."""
    if folder.resolve() == Path.cwd() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(
            f"{folder} already exists, and is never replaced. Choose another --out, or remove it."
        )
    check_writable(folder / MANIFEST)


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    frame = without_objects(frame)
    with table_writer(path) as write:
        for chunk in in_chunks(frame, _CHUNK_ROWS):
            write(chunk)


@contextmanager
def table_writer(path: str | Path) -> Iterator[Write]:
    """Yields `write(chunk)`, for chunks with the same columns."""
    path = Path(path).expanduser()
    check_output(path)
    with written_whole(path) as draft, _writer_for(path)(draft) as write:
        yield lambda chunk: write(without_objects(chunk))


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """As `published`, but the draft goes on SIGTERM too, and a disk's refusal becomes a message."""
    try:
        with _unwinding_on_sigterm(), published(path) as draft:
            yield draft
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise SentivoteError(
            f"{path} could not be written: {os.strerror(error.errno)}. Free some space, or write it to "
            "another disk."
        ) from None


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """By default SIGTERM ends Python without running any `finally`."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    with ExitStack() as restoring:
        if is_main_thread and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            restoring.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        yield


def _open_text(path: Path) -> IO[str]:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "wt", compresslevel=4, encoding="utf-8", newline="")
    return path.open("w", encoding="utf-8", newline="")


@contextmanager
def _delimited(path: Path, separator: str) -> Iterator[Write]:
    header = True

    def write(chunk: pd.DataFrame) -> None:
        nonlocal header
        if header:
            file.write(_csv_lines(pd.DataFrame([chunk.columns], dtype="str"), separator))
            header = False
        file.write(_csv_lines(chunk, separator))

    with _open_text(path) as file:
        yield write


def _csv_lines(chunk: pd.DataFrame, separator: str) -> str:
    """A column at a time, which is several times quicker than `DataFrame.to_csv`."""
    columns = []
    for _, column in chunk.items():
        if column.dtype.kind in "iuf":
            columns.append(pa.array(column).cast(pa.string()))
            continue
        rows, distinct = pd.factorize(as_text(column))
        cells = guard_formulas(pd.Series(distinct))
        needs_quotes = cells.str.contains(f'[{separator}"\r\n]|^ ')
        cells = cells.mask(needs_quotes, '"' + cells[needs_quotes].str.replace('"', '""') + '"')
        columns.append(pa.array(cells).cast(pa.string()).take(rows))
    lines = pc.binary_join_element_wise(*columns, separator, null_handling="replace").to_pylist()
    # An empty line would be taken for a blank row and dropped.
    return "".join([f"{line}\n" if line else '""\n' for line in lines])


def _json_lines(chunk: pd.DataFrame) -> str:
    if chunk.empty:
        return ""
    return str(
        _numbers_and_text(chunk).to_json(orient="records", lines=True, force_ascii=False, double_precision=15)
    )


def _numbers_and_text(chunk: pd.DataFrame) -> pd.DataFrame:
    """Dates, periods and the like as text, spelt as in a CSV file."""
    chunk = chunk.copy(deep=False)
    for name in [name for name, dtype in chunk.dtypes.items() if dtype.kind not in "iufb"]:
        chunk[name] = as_text(chunk[name]).where(chunk[name].notna())
    return chunk


@contextmanager
def _jsonl(path: Path) -> Iterator[Write]:
    with _open_text(path) as file:
        yield lambda chunk: file.writelines([_json_lines(chunk)])


@contextmanager
def _json(path: Path) -> Iterator[Write]:
    before = "\n"

    def write(chunk: pd.DataFrame) -> None:
        nonlocal before
        if len(chunk):
            file.write(before + _json_lines(chunk).rstrip("\n").replace("\n", ",\n"))
            before = ",\n"

    with _open_text(path) as file:
        file.write("[")
        yield write
        file.write("\n]\n")


@contextmanager
def _parquet(path: Path) -> Iterator[Write]:
    from pyarrow import parquet

    writer: Any = None

    def write(chunk: pd.DataFrame) -> None:
        nonlocal writer
        chunk.attrs = {}
        table = pa.Table.from_pandas(chunk, preserve_index=False)
        writer = writer or closing.enter_context(parquet.ParquetWriter(path, table.schema))
        writer.write_table(table.cast(writer.schema))

    with ExitStack() as closing:
        yield write


@contextmanager
def _xlsx(path: Path) -> Iterator[Write]:
    written = 0

    def write(chunk: pd.DataFrame) -> None:
        nonlocal written
        excel.check_fits(chunk, written)
        if not written:
            excel.write_row(sheet, 0, chunk.columns)
        # As objects first, or a table of nothing but numbers would turn its integers into floats.
        for row in _numbers_and_text(chunk).astype(object).to_numpy(na_value="").tolist():
            written += 1
            excel.write_row(sheet, written, row)

    with excel.new_workbook(path, row_by_row=True) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        yield write


Writer = Callable[[Path], AbstractContextManager[Write]]
_TEXT_WRITERS: dict[str, Writer] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".jsonl": _jsonl,
    ".ndjson": _jsonl,
    ".json": _json,
}
_WRITERS: dict[str, Writer] = {
    **_TEXT_WRITERS,
    **{f"{suffix}.gz": writer for suffix, writer in _TEXT_WRITERS.items()},
    ".parquet": _parquet,
    ".xlsx": _xlsx,
}


def _writer_for(path: Path) -> Writer:
    for suffix, writer in _WRITERS.items():
        if path.name.lower().endswith(suffix):
            return writer
    raise InputError(
        f"{path}: end the name with .csv, .tsv, .jsonl, .json, .parquet or .xlsx to choose a format."
    )
