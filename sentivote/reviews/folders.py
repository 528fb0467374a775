"""The review files in a folder."""

import os
from contextlib import closing, suppress
from pathlib import Path

from sentivote.errors import InputError
from sentivote.files import MANIFEST
from sentivote.reviews import names
from sentivote.reviews.opening import PACKED_SUFFIXES, SHEET_SUFFIXES, TABLE_SUFFIXES, is_hidden
from sentivote.reviews.tables import iter_tables, read_tabs
from sentivote.settings import Settings

_REVIEW_SHEET = frozenset({"your label", "review", "reference"})


def review_files(folder: Path, settings: Settings) -> list[Path]:
    """The tables in a folder and below it, by name, but for hidden and empty files and what we wrote."""
    not_reviews = {path.resolve() for path in (settings.workspace, settings.gold) if path}
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not (is_hidden(name) or Path(parent, name).resolve() in not_reviews)
            and not Path(parent, name, MANIFEST).exists()  # a model or a snapshot
        ]
        found += [
            Path(parent, name)
            for name in files
            if name.lower().endswith(TABLE_SUFFIXES + PACKED_SUFFIXES) and not is_hidden(name)
        ]
    return [
        path
        for path in sorted(found)
        if path.is_file()
        and path.stat().st_size
        and path.resolve() not in not_reviews
        and not _is_our_output(path, settings)
    ]


def _is_our_output(path: Path, settings: Settings) -> bool:
    # A file that cannot be read is not ours; reading it as reviews will say what is wrong.
    with suppress(InputError):
        if path.suffix.lower() in SHEET_SUFFIXES:
            headers = [rows[0] for rows in read_tabs(path).values() if rows]
        else:
            with closing(iter_tables(path, settings.encoding, names.TEXT, 1)) as tables:
                headers = [list(next(tables))]
        return any(names.is_our_output(header) or _REVIEW_SHEET.issubset(header) for header in headers)
    return False
