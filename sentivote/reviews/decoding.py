"""Bytes -> text, by chardetng; and text that was decoded wrongly, here or before export, mended by ftfy."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, filterfalse
from typing import IO, Any

import chardetng_py
import ftfy
import pandas as pd
from ftfy.badness import BADNESS_RE

from sentivote.errors import InputError
from sentivote.reviews import limits, names
from sentivote.reviews.cells import replaced

_BLOCK_CHARACTERS = 1 << 16
_SAMPLE_BYTES, _SAMPLE_BYTES_A_BLOCK = 1 << 17, 1 << 12

_DECLARED_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# chardetng uses the web's names, which stand for Windows' larger code pages.
_PYTHON_NAMES = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950"}

# Former keys need a text's bytes. So until mending, a byte that UTF-8 lacks is kept as a private character.
_FIRST_KEPT = 0x10FE00
_KEPT_BYTE = re.compile(f"([{chr(_FIRST_KEPT)}-{chr(_FIRST_KEPT + 255)}])")
_C1_CONTROL = re.compile("[\x80-\x9f]")


def _register_keeping(name: str, first_character: int) -> str:
    def keep(error: Any) -> tuple[str, int]:
        undecoded = error.object[error.start : error.end]
        return "".join(chr(first_character + byte) for byte in undecoded), error.end

    codecs.register_error(name, keep)
    return name


_KEEP_APART = _register_keeping("sentivote-private-use", _FIRST_KEPT)
# As in a browser, the bytes that a Windows code page leaves unused are control characters. ftfy needs them.
_KEEP_AS_CONTROLS = _register_keeping("sentivote-controls", 0)

# ftfy changes only what its own pattern matches. Arrow runs that pattern over a column many times faster.
_WORTH_MENDING = (
    re.sub(r"(\[[^\]]*\])|\s+|#.*", r"\1", BADNESS_RE.pattern)
    .replace(r"\w", r"[\pL\pN_]")
    .replace(r"\s", r"[\s\pZ\x0b\x1c-\x1f]")
    + f"|{_KEPT_BYTE.pattern}"
)
_FAR_FROM_DAMAGE = re.compile(r"((?:^|(?<=[ -~]{7}))[ -~]{2,}(?=[ -~]{2}|\Z))")


def open_text(stream: IO[bytes], encoding: str | None) -> io.TextIOWrapper:
    """The stream as text, to be `mended` once it is in cells."""
    start = stream.read(4)
    declared = next((name for mark, name in _DECLARED_BY_MARK.items() if start.startswith(mark)), None)
    encoding = encoding or declared or chardetng_py.detect(_sample(stream), allow_utf8=True)
    stream.seek(0)
    try:
        name = codecs.lookup(_PYTHON_NAMES.get(encoding, encoding)).name
        errors = _KEEP_APART if name == "utf-8" else _KEEP_AS_CONTROLS if _is_windows(name) else "replace"
        return io.TextIOWrapper(stream, name, errors, newline="")
    except LookupError:
        raise InputError(f"There is no encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from None


def _sample(stream: IO[bytes]) -> bytes:
    """Some lines from each block of the file. Lines of plain ASCII would tell nothing."""
    raw, sample, size = io.TextIOWrapper(stream, "latin-1", newline=""), [], 0
    raw.seek(0)
    while size < _SAMPLE_BYTES and (block := _next_block(raw)):
        enough = size + _SAMPLE_BYTES_A_BLOCK
        lines = [] if block.isascii() else block.encode("latin-1").splitlines(keepends=True)
        for line in filterfalse(bytes.isascii, lines):
            if size < enough:
                sample.append(line if len(line) < _SAMPLE_BYTES else _first_words(line))
                size += len(sample[-1])
    raw.detach()
    # One damaged line would rule UTF-8 out for all, so the few that differ from the rest are no sample of it.
    sound = [line for line in sample if line.decode(errors="ignore").encode() == line]
    return b"".join(sound if 2 * len(sound) >= len(sample) else sample)


def _first_words(line: bytes) -> bytes:
    """Part of a very long line, such as a whole JSON document. No encoding has a space inside a character."""
    return b" ".join(list(filterfalse(bytes.isascii, line.split()[:-1]))[: _SAMPLE_BYTES // 8]) + b"\n"


def _next_block(text: IO[str]) -> str:
    return text.read(_BLOCK_CHARACTERS) + text.readline(limits.LINE_CHARACTERS)


def lines_of(text: IO[str]) -> Iterator[str]:
    """Every line from the start, without the byte-order marks that begin a file or files joined together."""

    def blocks() -> Iterator[IO[str]]:
        text.seek(0)
        while block := _next_block(text):
            if len(block) > limits.LINE_CHARACTERS:
                raise limits.past_limit(
                    "A line", limits.LINE_CHARACTERS, "characters", "Check that the file has a review a line."
                )
            yield io.StringIO(block.replace("\ufeff", ""), newline="")

    return chain.from_iterable(blocks())


def mended(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its garbled names and cells put right. A byte that means nothing becomes U+FFFD.

    `attrs["bad_bytes"]` says whether the file had bytes that its encoding lacks.
    """
    encoding, bad_bytes = table.attrs.get("encoding"), False
    fix_encoding = cache(partial(ftfy.fix_encoding, config=ftfy.TextFixerConfig(explain=False)))

    def fix(text: str) -> str:
        # ftfy is slow by the character, and heeds ASCII only beside other text. So it is spared the rest.
        if "\0" in text:
            return fix_encoding(text)
        pieces = _FAR_FROM_DAMAGE.split(text)
        pieces[::2] = fix_encoding("\0".join(pieces[::2])).split("\0")
        return "".join(pieces)

    def mend(cells: pd.Series) -> pd.Series:
        nonlocal bad_bytes
        beyond_ascii = ~cells.str.isascii().to_numpy(bool, na_value=True)
        if not beyond_ascii.any():
            return cells
        rows, distinct = pd.factorize(cells[beyond_ascii].astype("str").array)
        garbled = pd.Series(distinct).str.contains(_WORTH_MENDING).to_numpy()
        if not garbled.any():
            return cells
        texts = distinct[garbled].tolist()
        if encoding == "utf-8" and any(map(_KEPT_BYTE.search, texts)):
            bad_bytes = True
            texts = [original_bytes(text, encoding).decode(errors="replace") for text in texts]
        elif encoding == "cp1252":
            bad_bytes |= any(map(_C1_CONTROL.search, texts))
        distinct[garbled] = list(map(fix, texts))
        return replaced(cells, beyond_ascii, pd.Series(distinct.take(rows)))

    table = table.copy(deep=False)
    for name in table.select_dtypes(["str", "string"]):
        table[name] = mend(table[name])
    table.columns = names.distinct(mend(pd.Series(table.columns, dtype="str")))
    table.attrs["bad_bytes"] = bad_bytes
    return table


def original_bytes(cell: str, encoding: str) -> bytes:
    """The bytes of a cell that `open_text` read as `encoding`."""
    if encoding != "utf-8":
        return cell.encode(f"sloppy-{encoding}" if _is_windows(encoding) else encoding, "replace")
    pieces = enumerate(_KEPT_BYTE.split(cell))
    return b"".join(bytes([ord(piece) - _FIRST_KEPT]) if at % 2 else piece.encode() for at, piece in pieces)


def _is_windows(encoding: str) -> bool:
    return encoding.startswith("cp125")
