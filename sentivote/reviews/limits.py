"""Limits far above what real exports hold, so that a broken file is refused before it fills the memory."""

from sentivote.errors import InputError

REVIEW_CHARACTERS = 1_000_000
LINE_CHARACTERS = 20_000_000
JSON_DOCUMENT_CHARACTERS = 500_000_000
JSON_DEPTH = 32
COLUMNS = 1_000
SHEET_CELLS = 30_000_000

# Real reviews pack about 3 to 10 times.
_ALWAYS_UNPACKED_BYTES = 100_000_000
_PACKING_RATIO = 100


def past_limit(what: str, limit: int, unit: str, advice: str) -> InputError:
    return InputError(f"{what} is past the limit of {limit:,} {unit}. {advice}")


def check_unpacked_size(unpacked: int, packed: int) -> None:
    limit = max(_ALWAYS_UNPACKED_BYTES, _PACKING_RATIO * packed)
    if unpacked > limit:
        raise past_limit(
            "Its unpacked size", limit, "bytes", "If it really holds reviews, save them as plain CSV."
        )


def too_deep() -> InputError:
    return past_limit("Its nesting", JSON_DEPTH, "levels", "Export a flat list of reviews.")


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise past_limit("The table", COLUMNS, "columns", "Export only the columns that you need.")
