"""A file's bytes and text, from inside a .zip or .gz where need be."""

import gzip
import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any, cast

from charset_normalizer import from_bytes

from sentivote.errors import InputError
from sentivote.reviews import limits
from sentivote.reviews.names import quoted

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", *JSON_SUFFIXES, *SHEET_SUFFIXES)
PACKED_SUFFIXES = (".zip", ".gz")

# Arguments under which charset-normalizer takes the first candidate that decodes the whole sample. Left to
# judge by looks, it reads short UTF-8 files full of stars or emoji as cp1252, and damaged ones as Arabic.
_DETECTION: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
    "steps": 1,
    "chunk_size": 1,
    "threshold": math.inf,
    "preemptive_behaviour": False,
}
_BLOCK_BYTES = 1 << 16
_SAMPLE_BYTES = 1 << 20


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
            limits.check_unpacked_size(member.file_size, packed_size)
            with archive.open(member) as stream:
                yield stream, PurePath(member.filename).suffix.lower()
    elif suffix == ".gz":
        with gzip.open(path) as unpacking:
            while unpacking.read(_SAMPLE_BYTES):  # gzip states no size that can be trusted
                limits.check_unpacked_size(unpacking.tell(), packed_size)
            unpacking.seek(0)
            yield cast(IO[bytes], unpacking), PurePath(path.stem).suffix.lower()
    else:
        with path.open("rb") as stream:
            yield stream, suffix


def _table_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    names = [
        member.filename
        for member in archive.infolist()
        if not (member.is_dir() or any(map(is_hidden, PurePath(member.filename).parts)))
    ]
    tables = [name for name in names if name.lower().endswith(TABLE_SUFFIXES)] or names
    if len(tables) != 1:
        raise InputError(
            f"It should hold one table, and holds {quoted(tables) or 'nothing'}. "
            "Unpack it, and name the files or their folder."
        )
    member = archive.getinfo(tables[0])
    if member.flag_bits & 1:
        raise InputError("It is locked with a password. Unpack it first.")
    return member


def open_text(stream: IO[bytes], encoding: str | None) -> io.TextIOWrapper:
    """The stream as text. A byte that the encoding lacks becomes U+FFFD, which the summary counts."""
    if encoding is None:
        encoding = from_bytes(_sample(stream), **_DETECTION)[0].encoding
        stream.seek(0)
    try:
        return io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    except LookupError:
        raise InputError(f"There is no encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from None


def _sample(stream: IO[bytes]) -> bytes:
    """Up to a megabyte of the file. Blocks of plain ASCII after the first would tell nothing."""
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (block := stream.read(_BLOCK_BYTES)):
        # A block must end between characters: no encoding continues one after a space or a line break.
        while block[-1] > ord(" ") and len(block) < 2 * _BLOCK_BYTES and (more := stream.read(4)):
            block += more
        if not (sample and block.isascii()):
            sample += block
    return sample


def lines_of(text: IO[str]) -> Iterator[str]:
    """Every line from the start, without the byte-order marks that begin a file or files joined together."""

    def blocks() -> Iterator[IO[str]]:
        text.seek(0)
        while block := text.read(_BLOCK_BYTES) + text.readline(limits.LINE_CHARACTERS):
            if len(block) > limits.LINE_CHARACTERS:
                raise limits.past_limit(
                    "A line", limits.LINE_CHARACTERS, "characters", "Check that the file has a review a line."
                )
            yield io.StringIO(block.replace("\ufeff", ""), newline="")

    return chain.from_iterable(blocks())
