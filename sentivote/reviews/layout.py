"""Which columns hold the text, the rating and the id, and which were passed over."""

from dataclasses import dataclass

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.cells import as_text
from sentivote.reviews.decoding import mended
from sentivote.reviews.rating_columns import find_rating, possible_ratings
from sentivote.reviews.text_columns import check_nothing_is_missed, find_text, unread_prose
from sentivote.settings import Settings

NONE = "none"

_SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Layout:
    """The columns that were taken, and the rating's scale."""

    text: tuple[str, ...]
    rating: str | None
    id: str | None
    scale: str | None = None

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (*self.text, self.rating, self.id))))


def sample_of(table: pd.DataFrame) -> pd.DataFrame:
    """Rows from all over the table, as mended and trimmed text."""
    sample = mended(table.iloc[:: max(1, len(table) // _SAMPLE_ROWS)])
    return pd.DataFrame({name: as_text(sample[name]).str.strip() for name in sample})


def find_layout(sample: pd.DataFrame, settings: Settings, text_optional: bool = False) -> Layout:
    """The columns that the settings name, and the likeliest for the rest. The scale is left open."""
    given = tuple(dict.fromkeys(_given(sample, name, "--text") for name in settings.text))
    text = given or find_text(sample)
    if not (text or text_optional):
        raise InputError(
            "No column looks like review text. Name the right one with --text.",
            cells=f"Its columns: {names.with_examples(sample, list(sample))}.",
        )
    rest = sample.drop(columns=list(text))
    texts = sample[text[-1]] if text else pd.Series("", sample.index)
    if settings.id is None:
        id_column = _id(rest, texts.nunique() if text else 0, all(map(names.is_unnamed, sample)))
    else:
        id_column = None if settings.id.lower() == NONE else _given(sample, settings.id, "--id")
    if settings.rating is None:
        rating = find_rating(rest.drop(columns=id_column or [], errors="ignore"), texts)
    else:
        rating = None if settings.rating.lower() == NONE else _given(sample, settings.rating, "--rating")
    if len(text) == 1 and not (given or text_optional):
        check_nothing_is_missed(sample, text[0], rating)
    return Layout(text, rating, id_column)


def passed_over(sample: pd.DataFrame, layout: Layout, settings: Settings) -> list[str]:
    """Sentences for the summary, on unread columns that might hold an opinion or a rating."""
    rest, notes = sample.drop(columns=layout.columns), []
    if layout.text and (columns := [name for name in unread_prose(sample, layout.text) if name in rest]):
        notes.append(
            f"Columns of prose that were not read: {names.quoted(columns)}. To read several columns as one "
            "review, name each with --text."
        )
    if layout.rating is None and settings.rating is None and (columns := possible_ratings(rest)):
        notes.append(
            f"Columns that might be ratings, and were not read: {names.quoted(columns)}. To use one, name it "
            "with --rating."
        )
    return notes


def _given(sample: pd.DataFrame, name: str, option: str) -> str:
    found = [name] if name in sample else names.best_named(sample, [{names.plain(name)}])
    if len(found) != 1:
        raise InputError(
            f"There is no column '{name}' for {option}.", cells=f"Its columns: {names.quoted(sample)}."
        )
    return found[0]


def _id(sample: pd.DataFrame, distinct_texts: int, is_headerless: bool) -> str | None:
    for tier in names.ID_TIERS:
        for name in names.best_named(sample, [tier]):
            # An id that many different texts share is a product's or a customer's.
            if sample[name].ne("").any() and sample[name].nunique() >= distinct_texts / 2:
                return name
    if not (is_headerless and "column_1" in sample):
        return None
    # Distinct codes in the first column, unless they could be a handful of ratings.
    first = sample["column_1"]
    is_code = first.is_unique and first.str.fullmatch(r"[\w-]*\d[\w-]*").all()
    is_rating = first.str.fullmatch("[1-5]").all() and not first.is_monotonic_increasing
    return "column_1" if is_code and not is_rating else None
