"""Limits far above what real exports hold, so that a broken file is refused before it fills the memory."""

from sentivote.errors import InputError

REVIEW_CHARACTERS = 1_000_000
LINE_CHARACTERS = 20_000_000
JSON_DOCUMENT_CHARACTERS = 500_000_000
JSON_DEPTH = 32
COLUMNS = 1_000
SHEET_CELLS = 30_000_000

USUAL_PACKING_RATIO = 10  # real reviews pack about 3 to 10 times
_ALWAYS_UNPACKED_BYTES = 100_000_000
_PACKING_RATIO = 100
# A format that stores a repeated text once can hold far more than its unpacked size.
_ALWAYS_EXPANDED_BYTES = 400_000_000
_ALWAYS_UNPACKED_ROWS = 3_000_000
_SAVE_PLAIN = "If it really holds reviews, save them as plain CSV."


def past_limit(what: str, limit: int, unit: str, advice: str, cells: str = "") -> InputError:
    return InputError(f"{what} is past the limit of {limit:,} {unit}. {advice}", cells=cells)


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > (limit := max(_ALWAYS_UNPACKED_BYTES, _PACKING_RATIO * packed)):
        raise past_limit("Its unpacked size", limit, "bytes", _SAVE_PLAIN)


def check_unpacked_rows(rows: int, packed: int) -> None:
    """No real review packs into less than a byte."""
    if rows > (limit := max(_ALWAYS_UNPACKED_ROWS, packed)):
        raise past_limit("Its unpacked length", limit, "rows", _SAVE_PLAIN)


def check_expanded_size(expanded: int, packed: int) -> None:
    if expanded > (limit := max(_ALWAYS_EXPANDED_BYTES, _PACKING_RATIO * packed)):
        raise past_limit("Its size with every cell written out", limit, "bytes", _SAVE_PLAIN)


def check_sheet_size(rows: int, columns: int) -> None:
    """The whole rectangle up to the last cell is held in memory, however empty."""
    if rows * columns > SHEET_CELLS:
        raise past_limit(
            f"A sheet of {rows:,} rows and {columns:,} columns",
            SHEET_CELLS,
            "cells",
            "Delete the stray cells, or save the sheet as CSV.",
        )


def too_deep() -> InputError:
    return past_limit("Its nesting", JSON_DEPTH, "levels", "Export a flat list of reviews.")


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise past_limit("The table", COLUMNS, "columns", "Export only the columns that you need.")
