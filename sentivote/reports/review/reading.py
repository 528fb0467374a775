"""Read a person's labels back out of the workbook. Anything doubtful is refused, with its rows named."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sentivote.errors import InputError
from sentivote.reports.review.reference import Reference, check_of
from sentivote.reports.review.writing import LABEL, REFERENCE, TEXT
from sentivote.reports.wording import listed
from sentivote.reviews.gold import CODE_OF_WORD
from sentivote.reviews.names import plain, quoted
from sentivote.reviews.tables import naming, read_tabs
from sentivote.sentiment import LABELS, NO_LABEL

_MOST_ROWS_NAMED = 10


@dataclass(frozen=True)
class SheetRow:
    reference: Reference
    label: int  # NO_LABEL where the row was left blank
    place: str


def read_sheet(path: Path) -> list[SheetRow]:
    """Every row of the workbook that stands for a review."""
    with naming(path):
        rows = [row for name, cells in read_tabs(path).items() for row in _rows(name, cells)]
        if not rows:
            raise InputError(
                "It holds no reviews to label. Give the file that 'sentivote review export' wrote."
            )
        answers, problems = [], []
        for place, word, text, cell in rows:
            label, reference = CODE_OF_WORD.get(" ".join(word.lower().split())), Reference.parse(cell)
            if label is None:
                problems.append(
                    f"{place}: {quoted([word])} is no label; choose negative, neutral or positive"
                )
            elif reference and (label == NO_LABEL or reference.check == check_of(text)):
                answers.append(SheetRow(reference, label, place))
            elif reference:
                problems.append(
                    f"{place}: the review does not go with its reference; undo the edit, or the sort that "
                    "left out a column"
                )
            elif label != NO_LABEL:
                problems.append(
                    f"{place}: the reference is missing or altered; restore it, or clear the label"
                )
        _refuse([*problems, *_contradictions(answers)])
    return answers


def _rows(tab: str, cells: list[list[str]]) -> Iterator[tuple[str, str, str, str]]:
    """The place, label, review and reference of each row. A sort may have moved the header anywhere."""
    wanted = [plain(title) for title in (LABEL, TEXT, REFERENCE)]
    header = next((row for row in cells if set(wanted) <= set(map(plain, row))), None)
    if header is None:
        if any(Reference.parse(cell) for row in cells for cell in row):
            raise InputError(
                f"The tab '{tab}' lacks one of the columns {quoted([LABEL, TEXT, REFERENCE])}. Restore it."
            )
        return
    label, text, reference = (list(map(plain, header)).index(title) for title in wanted)
    for number, row in enumerate(cells, start=1):
        if row != header and any(row):
            yield f"'{tab}' row {number}", row[label], row[text], row[reference]


def _contradictions(answers: Sequence[SheetRow]) -> Iterator[str]:
    by_review: dict[str, list[SheetRow]] = {}
    for answer in answers:
        if answer.label != NO_LABEL:
            by_review.setdefault(answer.reference.key, []).append(answer)
    for copies in by_review.values():
        if len({copy.label for copy in copies}) > 1:
            places = listed([f"{copy.place} ({LABELS[copy.label]})" for copy in copies])
            yield f"{places} give one review different labels; keep one"


def _refuse(problems: Sequence[str]) -> None:
    if problems:
        lines = [*problems[:_MOST_ROWS_NAMED]]
        if more := len(problems) - len(lines):
            lines.append(f"and {more:,} more")
        raise InputError("\n  ".join(["Nothing was stored. Mend these rows and import it again:", *lines]))
