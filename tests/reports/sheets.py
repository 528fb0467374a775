"""Filling in a review sheet as a person would, with another library than the one that wrote it."""

from contextlib import contextmanager

from openpyxl import load_workbook

from sentivote.reports.review.writing import DOUBTFUL_TAB, RANDOM_TAB
from sentivote.sentiment import LABELS
from tests.scripted import WORDS


def truth_of(text):
    """The planted label of a review from `scripted.planted`."""
    return LABELS[WORDS.index(text.split()[-1])]


@contextmanager
def edited(path):
    book = load_workbook(path)
    yield book
    book.save(path)


def fill(path, answer=truth_of, tabs=(RANDOM_TAB, DOUBTFUL_TAB)):
    """Give each row `answer(text)`, and return the answers by text."""
    given = {}
    with edited(path) as book:
        for tab in (book[name] for name in tabs if name in book):
            for label, text, *_ in tab.iter_rows(min_row=2):
                label.value = given[text.value] = answer(text.value)
    return given


def tab_rows(path, tab):
    header, *rows = load_workbook(path)[tab].values
    return [dict(zip(header, row, strict=True)) for row in rows]
