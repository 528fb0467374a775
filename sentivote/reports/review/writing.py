"""Write the workbook that a person labels in."""

import re
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook

from sentivote.reports.review.reference import Reference, check_of
from sentivote.reports.wording import excerpt
from sentivote.reviews.excel import new_workbook
from sentivote.reviews.writing import written_whole
from sentivote.sentiment import LABELS

LABEL, TEXT, REFERENCE = "your label", "review", "reference"
RANDOM_TAB, DOUBTFUL_TAB = "Random sample", "Doubtful rows"

_WIDTHS = {LABEL: 14, TEXT: 95, REFERENCE: 12}
_LONGEST_TEXT = 2400  # what fits the tallest row that Excel allows
_HINTS = {"label": "our label", "rating": "rating", "status": "status", "_copies": "copies"}
# Where a space keeps text from passing for markup: _x0041_ is an escape, and <r>...</r> is rich text.
_MARKUP = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)|(?<=</r>)$")

_INSTRUCTIONS = (
    f"Read each review, and choose its label in the yellow column '{LABEL}'. Judge the text, not the rating.",
    "Negative: mostly unhappy. Neutral: mixed, or no feeling either way. Positive: mostly happy.",
    f"1. '{RANDOM_TAB}' measures how often our labels are wrong, so it hides our label and the rating. "
    "Work from the top and skip nothing, or the measure will flatter us.",
    f"2. '{DOUBTFUL_TAB}' mends the labels most likely to be wrong, the most useful first. "
    "Choose a label even where you agree with ours: an empty cell means 'not looked at'.",
    "Stop whenever you like. You may sort and filter whole rows; leave the other columns as they are.",
    "Save it as xlsx or ods, then run: sentivote review import FILE",
)


def write_sheet(path: Path, random: pd.DataFrame, doubtful: pd.DataFrame, sample: tuple[str, int]) -> None:
    """`random` and `doubtful` are rows of a snapshot; `sample` is the population and seed of `random`."""
    hints = doubtful[list(_HINTS)].rename(columns=_HINTS).dropna(axis="columns", how="all")
    with written_whole(path) as draft, new_workbook(draft) as book:
        _add_instructions(book)
        _add_tab(book, RANDOM_TAB, _cells(random, pd.DataFrame(index=random.index), sample))
        _add_tab(book, DOUBTFUL_TAB, _cells(doubtful, hints, None))


def _cells(rows: pd.DataFrame, hints: pd.DataFrame, sample: tuple[str, int] | None) -> pd.DataFrame:
    shown = [_MARKUP.sub(" ", excerpt(text, _LONGEST_TEXT)) for text in rows["text"]]
    references = [
        str(Reference(key, check_of(text), sample)) for key, text in zip(rows["_key"], shown, strict=True)
    ]
    return pd.DataFrame({LABEL: None, TEXT: shown, **hints, REFERENCE: references}, index=rows.index)


def _add_instructions(book: Workbook) -> None:
    tab = book.add_worksheet("Start here")
    tab.hide_gridlines(2)
    tab.set_column(0, 0, 85, book.add_format({"text_wrap": True, "valign": "vcenter", "font_size": 12}))
    tab.write_string(0, 0, "How to fill in this sheet", book.add_format({"bold": True, "font_size": 16}))
    for row, line in enumerate(_INSTRUCTIONS, start=1):
        tab.set_row(row, 54)
        tab.write_string(row, 0, line)


def _add_tab(book: Workbook, name: str, cells: pd.DataFrame) -> None:
    if cells.empty:
        return
    ruled = {"valign": "top", "align": "left", "bottom": 1, "bottom_color": "#DDDDDD"}
    plain = book.add_format(ruled | {"text_wrap": True})
    formats = {
        LABEL: book.add_format(ruled | {"bg_color": "#FFF6D6"}),
        REFERENCE: book.add_format(ruled | {"font_color": "#999999", "shrink": True}),
    }
    tab = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bg_color": "#1F2A37", "font_color": "#FFFFFF"})
    tab.write_row(0, 0, cells.columns, heading)
    for column, title in enumerate(cells.columns):
        tab.set_column(column, column, _WIDTHS.get(title, 16))
        for row, value in enumerate(cells[title], start=1):
            # `write` would take a review such as "=1+1" for a formula.
            write = tab.write_string if isinstance(value, str) else tab.write
            write(row, column, None if pd.isna(value) else value, formats.get(title, plain))
    tab.data_validation(1, 0, len(cells), 0, {"validate": "list", "source": list(LABELS)})
    tab.autofilter(0, 0, len(cells), len(cells.columns) - 1)
    tab.freeze_panes(1, 0)
