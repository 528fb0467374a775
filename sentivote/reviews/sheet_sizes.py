"""How large a workbook would be in memory, told from its XML before it is loaded."""

import re
import zipfile
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

import numpy as np

from sentivote.reviews import limits

_CELL_PLACE = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,9})""")
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_SHARED_TEXT_USE = re.compile(rb""" t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})""")
_ODS_CELLS = ("table-cell", "covered-table-cell")


def check_workbook_size(archive: zipfile.ZipFile, packed_size: int) -> None:
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()), packed_size)
    if "content.xml" in archive.namelist():
        with archive.open("content.xml") as content:
            _OdsSize(packed_size).check(content)
    else:
        _check_xlsx(archive, packed_size)


def _check_xlsx(archive: zipfile.ZipFile, packed_size: int) -> None:
    """An .xlsx file stores each text once, and its cells refer to it by number."""
    parts = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    shared = b"".join(archive.read(name) for name in parts if "sharedstrings" in name.lower())
    sizes = np.diff([0, *(end.end() for end in _SHARED_TEXT_END.finditer(shared)), len(shared)])
    expanded = 0
    for part in map(archive.read, parts):
        rows, letters = 0, set()
        for place in _CELL_PLACE.finditer(part):
            letters.add(place[1])
            rows = max(rows, int(place[2]))
        limits.check_sheet_size(rows, max(map(_column_number, letters), default=0))
        uses = np.fromiter((int(use[1]) for use in _SHARED_TEXT_USE.finditer(part)), int)
        expanded += int(sizes.take(uses, mode="clip").sum())
        limits.check_expanded_size(expanded, packed_size)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


@dataclass
class _OdsSize:
    """An .ods file states how often a row, a cell or a space repeats. Trailing empty ones cost nothing."""

    packed_size: int
    row: int = 0
    column: int = 0
    widest: int = 0
    expanded: int = 0
    repeats: dict[str, int] = field(default_factory=lambda: {"rows": 1, "columns": 1})

    def check(self, content: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = lambda text: self._fill(len(text.strip()))
        parser.ParseFile(content)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "table":
            self.row = self.widest = 0
        elif tag == "table-row":
            self.repeats["rows"] = _count(attributes, "table:number-rows-repeated")
            self.row, self.column = self.row + self.repeats["rows"], 0
        elif tag in _ODS_CELLS:
            self.repeats["columns"] = _count(attributes, "table:number-columns-repeated")
            self.column += self.repeats["columns"]
            self._fill(sum(len(value) for name, value in attributes.items() if name.endswith("value")))
        elif tag == "s":
            self._fill(_count(attributes, "text:c"))

    def _fill(self, characters: int) -> None:
        if characters:
            self.widest = max(self.widest, self.column)
            self.expanded += characters * self.repeats["rows"] * self.repeats["columns"]
            limits.check_sheet_size(self.row, self.widest)
            limits.check_unpacked_rows(self.row, self.packed_size)
            limits.check_expanded_size(self.expanded, self.packed_size)


def _count(attributes: dict[str, str], name: str) -> int:
    written = attributes.get(name, "1")[:18]
    return int(written) if written.isdecimal() else 1
