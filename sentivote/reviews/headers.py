"""Which of a table's first rows are its title, its header and more header, and where the data starts."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sentivote.errors import InputError
from sentivote.reviews import limits, names
from sentivote.reviews.ratings import is_rating
from sentivote.text import letter_count

HEAD_ROWS = 100
Row = list[str]
# Wanting this column, as `--text column_1` does, says that a lone column has no name of its own.
FIRST_UNNAMED = "column1"

_NAME_CHARACTERS = 60
_MOST_SUBHEADERS = 3
_NAME_LIKE = re.compile(r"[^\W\d][^.!?,。，]{0,40}|")
_IDENTIFIER = re.compile(r"\w*(_|[a-z][A-Z]|\d)\w*", re.ASCII)
_QUESTION_MARKS = ("?", "？", "؟")
# A unit such as "(kg)" or "1-5", JSON, two words, or a word in a script without spaces.
_CAPTION = re.compile(r"^[(\[{]|^[01] ?[-–] ?\d\d?$|[^\W\d]{2,} +[^\W\d]{3}|[\u0e00-\u0e7f\u3040-\u9fff]{3}")


@dataclass(frozen=True)
class Header:
    """`cells` are blank where a table has no header. `start` counts the rows before the data."""

    cells: Row
    start: int
    note: str = ""


def find_header(head: list[Row], wanted: Collection[str]) -> Header:
    """`head` has the table's first rows; `wanted` holds plain names that mark the header."""
    filled = {position: count for position, row in enumerate(head) if (count := count_filled(row))}
    if not filled:
        raise InputError("It is empty. Check that the export finished.")
    width = max(map(len, head))
    limits.check_columns(width)
    usual = Counter(reversed(filled.values())).most_common(1)[0][0]
    full = [position for position, count in filled.items() if count > usual / 2]

    def known_names(position: int) -> int:
        # A title line may hold a name too ("Date:", "Reviews"), but then it is narrower than the header.
        could_be_header = position == full[0] or filled[position] > filled[full[0]]
        return could_be_header * count_names(head[position], wanted)

    best = max(full, key=known_names)
    row, below = head[best], head[best + 1 :]
    more = _count_subheaders(below)
    if known_names(best) or (len(row) > 1 and _looks_like_names(row, below[more:])):
        note = f"Rows under the header that were taken for more header, not for reviews: {more}."
        return Header(row, best + 1 + more, note if more else "")
    if (
        width == 1
        and FIRST_UNNAMED not in wanted
        and _is_lone_name(row[0], [each[0] for each in below if each])
    ):
        note = "The first row was taken for the column's name. If it is a review, pass --text column_1."
        return Header(row, best + 1, note)
    return Header([""] * width, 0)


def count_names(row: Row, wanted: Collection[str]) -> int:
    """How many different column names, known or wanted, the row holds."""
    plain = {names.plain(cell) for cell in row if len(cell) < _NAME_CHARACTERS}
    return sum(name in names.KNOWN or name in wanted for name in plain)


def count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _looks_like_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row with no known name is a header. In doubt it is a review, so that none is lost."""
    pairs = [pair for later in below for pair in zip(row, later, strict=False)]
    if any(name and name == cell for name, cell in pairs):
        return False
    over_values = _cells_over_values(row, below)
    if any(map(_is_word, over_values)) and not any(map(_is_value, over_values)):
        return True
    heads_numbers = any(cell.isdigit() for _, cell in pairs)
    single_words = not any(" " in name.strip() for name in row)
    return all(_NAME_LIKE.fullmatch(name.strip()) for name in row) and (heads_numbers or single_words)


def _is_lone_name(first: str, reviews: list[str]) -> bool:
    """Whether the first cell of a table's only column is a name or a question, as the reviews are not."""
    first = first.strip()
    if not reviews or first in reviews:
        return False
    if _IDENTIFIER.fullmatch(first) and first[0].isalpha():
        return True

    def is_name(text: str) -> bool:
        return (
            bool(text and _NAME_LIKE.fullmatch(text)) and len(text.split()) <= 4 and letter_count(text) <= 30
        )

    def is_question(text: str) -> bool:
        return text.endswith(_QUESTION_MARKS)

    return len(reviews) >= 3 and any(
        is_such(first) and sum(map(is_such, reviews)) <= len(reviews) / 10
        for is_such in (is_name, is_question)
    )


def _count_subheaders(rows: list[Row]) -> int:
    """How many of the rows under the header hold questions, units or types where the data has values."""
    for count, row in enumerate(rows[:_MOST_SUBHEADERS]):
        below = rows[count + 1 :]
        cells = _cells_over_values(row, below[min(_MOST_SUBHEADERS - 1, len(below) // 3) :])
        words = [cell for cell in cells if _is_word(cell) and not any(cell in later for later in below)]
        if not count_filled(row) or any(map(_is_value, cells)):
            return count
        if len(cells) > 1:
            is_header = bool(words) or not any(map(str.isalpha, "".join(row)))
        else:  # one odd cell may be a slip in a review's rating
            asks = any(cell.endswith((*_QUESTION_MARKS, "}")) for cell in words)
            is_header = bool(words) and (asks or count_filled(row) == 1 or count_names(row, ()) > 0)
        if not is_header:
            return count
    return min(len(rows), _MOST_SUBHEADERS)


def _cells_over_values(row: Row, below: Sequence[Row]) -> Row:
    """The row's cells in the columns where the rows below hold numbers, dates or codes."""
    below = [later for later in below[:20] if len(later) >= len(row) and count_filled(later)]
    columns = zip(row, zip(*below, strict=False), strict=False)
    return [cell.strip() for cell, column in columns if sum(map(_is_value, column)) >= 0.8 * len(column)]


def _is_value(cell: str) -> bool:
    cell = cell.strip()
    has_digit = len(cell) < _NAME_CHARACTERS and any(map(str.isdigit, cell))
    return (has_digit and not _CAPTION.search(cell)) or is_rating(cell)


def _is_word(cell: str) -> bool:
    return cell.lower() not in names.MISSING and not _is_value(cell)
