"""A file's bytes, from inside a .zip or .gz where need be."""

import gzip
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

from sentivote.errors import InputError
from sentivote.reviews import limits
from sentivote.reviews.names import quoted

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", *JSON_SUFFIXES, *SHEET_SUFFIXES)
PACKED_SUFFIXES = (".zip", ".gz")

_BLOCK_BYTES = 1 << 20


def is_hidden(name: str) -> bool:
    """Dot files (our drafts among them), Office's lock files and macOS's additions to an archive."""
    return name.startswith((".", "~$", "__MACOSX"))


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """The unpacked content of a file, and the extension that tells its format."""
    suffix, packed_size = path.suffix.lower(), path.stat().st_size
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            member = _table_in(archive)
            with archive.open(member) as stream:
                if member.file_size > limits.USUAL_PACKING_RATIO * packed_size:
                    _check_unpacking(stream, packed_size)
                yield stream, PurePath(member.filename).suffix.lower()
    elif suffix == ".gz":
        with gzip.open(path) as unpacking:
            _check_unpacking(cast(IO[bytes], unpacking), packed_size)
            yield cast(IO[bytes], unpacking), PurePath(path.stem).suffix.lower()
    else:
        with path.open("rb") as stream:
            yield stream, suffix


def _check_unpacking(stream: IO[bytes], packed_size: int) -> None:
    lines = 0
    while block := stream.read(_BLOCK_BYTES):
        lines += block.count(b"\n") or block.count(b"\r")
        limits.check_unpacked_size(stream.tell(), packed_size)
        limits.check_unpacked_rows(lines, packed_size)
    stream.seek(0)


def _table_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    names = [
        member.filename
        for member in archive.infolist()
        if not (member.is_dir() or any(map(is_hidden, PurePath(member.filename).parts)))
    ]
    tables = [name for name in names if name.lower().endswith(TABLE_SUFFIXES)] or names
    if len(tables) != 1:
        raise InputError(
            f"It should hold one table, and holds {len(tables)}. "
            "Unpack it, and name the files or their folder.",
            cells=f"They are {quoted(tables)}." if tables else "",
        )
    member = archive.getinfo(tables[0])
    if member.flag_bits & 1:
        raise InputError("It is locked with a password. Unpack it first.")
    return member
