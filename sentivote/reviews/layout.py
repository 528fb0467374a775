"""Which columns hold the text, the rating and the id: by their usual names and by their contents."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.cells import as_text
from sentivote.reviews.ratings import parse_ratings
from sentivote.settings import Settings

NONE = "none"

_SAMPLE_ROWS = 2_000
_TEXT_WORDS = {"text", "review", "comment", "comments", "feedback", "content", "body", "opinion"}
_TITLE_WORDS = {"title", "headline", "subject", "heading"}
_UNNAMED = re.compile(r"column_\d+")
# Two words, or four characters of a script that is written without spaces.
_PROSE = r"\pL\pL\S*\s+\S*\pL|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}"


@dataclass(frozen=True)
class Layout:
    """The columns that were taken, and the rating's scale."""

    text: tuple[str, ...]
    rating: str | None
    id: str | None
    scale: str | None = None


def find_layout(table: pd.DataFrame, settings: Settings, text_optional: bool = False) -> Layout:
    """The columns that the settings name, and the likeliest for the rest. The scale is left open."""
    sample = table.iloc[:: max(1, len(table) // _SAMPLE_ROWS)]
    sample = pd.DataFrame({name: as_text(sample[name]).str.strip() for name in sample})
    text = tuple(dict.fromkeys(_given(sample, name, "--text") for name in settings.text)) or _text(sample)
    if not (text or text_optional):
        raise InputError(
            f"No column looks like review text. Its columns: {_with_examples(sample, list(sample))}. "
            "Name the right one with --text."
        )
    rest = sample.drop(columns=list(text))
    if settings.id is None:
        id_column = _id(rest, sample[text[-1]].nunique() if text else 0, all(map(_UNNAMED.fullmatch, sample)))
    else:
        id_column = None if settings.id.lower() == NONE else _given(sample, settings.id, "--id")
    if settings.rating is None:
        rating = _rating(rest.drop(columns=id_column or [], errors="ignore"))
    else:
        rating = None if settings.rating.lower() == NONE else _given(sample, settings.rating, "--rating")
    return Layout(text, rating, id_column)


def _given(sample: pd.DataFrame, name: str, option: str) -> str:
    found = [name] if name in sample else names.best_named(sample, [{names.plain(name)}])
    if len(found) != 1:
        raise InputError(f"There is no column '{name}' for {option}. Its columns: {names.quoted(sample)}.")
    return found[0]


def _is_prose(column: pd.Series) -> bool:
    filled = column[column != ""]
    return bool(len(filled)) and filled.str.contains(_PROSE).mean() >= 0.3


def _is_rating(column: pd.Series) -> bool:
    filled = column[~column.str.lower().isin(names.MISSING)]
    return bool(len(filled)) and np.isfinite(parse_ratings(filled)[0]).mean() >= 0.5


def _volume(column: pd.Series) -> int:
    """How much the column says. Stock titles and product names repeat, so they say little."""
    return int(column.drop_duplicates().str.len().sum())


def _text(sample: pd.DataFrame) -> tuple[str, ...]:
    """The one likely text column, or none."""
    columns = [name for name in sample if names.about_the_review(name)]
    named = names.best_named((name for name in columns if not _is_rating(sample[name])), names.TEXT_TIERS)
    if not named:
        named = names.best_named(columns, names.TEXT_TIERS[:1])
    # Flipkart calls its stock title "Review" and the body "Summary"; on Amazon the summary is the title.
    if [names.plain(name) for name in named] == ["review"]:
        named += names.best_named(columns, [{"summary"}])
        return (max(named, key=lambda name: _volume(sample[name])),)
    # `text_2` is a second column called `text`.
    named += [name for name in columns if name.rpartition("_")[0] in named and name[-1].isdigit()]
    prose = [name for name in columns if _is_prose(sample[name]) and not _is_rating(sample[name])]
    bodies = [name for name in prose if _TITLE_WORDS.isdisjoint(names.words(name))]
    likely = named or [name for name in bodies if _TEXT_WORDS & set(names.words(name))] or bodies or prose
    if not likely and sample.shape[1] == 1:
        likely = [name for name in sample if names.plain(name) not in names.KNOWN - names.TEXT]
    most = max((_volume(sample[name]) for name in likely), default=0)
    likely = [name for name in likely if _volume(sample[name]) >= most / 4]
    if len(likely) > 1:
        raise InputError(
            f"More than one column could be the text: {_with_examples(sample, likely)}. "
            "Choose with --text; repeat it to join columns."
        )
    return tuple(likely)


def _with_examples(sample: pd.DataFrame, columns: list[str]) -> str:
    examples = (names.quoted(sample[name][sample[name] != ""].head(1)) or "empty" for name in columns[:20])
    return ", ".join(f"'{name}' ({example})" for name, example in zip(columns, examples, strict=False))


def _rating(sample: pd.DataFrame) -> str | None:
    columns = [name for name in sample if names.about_the_review(name) and _is_rating(sample[name])]
    likely = (
        names.best_named(columns, names.RATING_TIERS[:1])
        # A column that says "rating" or "stars" is the rating even while it is empty or unreadable.
        or names.best_named(sample, names.RATING_TIERS[:1])[:1]
        or names.best_named(columns, names.RATING_TIERS)
        or [name for name in columns if {"rating", "stars"} & set(names.words(name))]
        or [name for name in columns if _rating_by_content(name, sample[name])]
    )
    if len(likely) > 1 and not all(sample[name].equals(sample[likely[0]]) for name in likely):
        raise InputError(
            f"More than one column could be the rating: {_with_examples(sample, likely)}. "
            "Choose with --rating, or pass --rating none."
        )
    return likely[0] if likely else None


def _rating_by_content(name: str, column: pd.Series) -> bool:
    """Whether the cells say that they are stars, or are 1 to 5 in a file with no header."""
    if column.str.contains(r"(?i)[★⭐]|star|out of|/ ?(?:5|10)$").mean() >= 0.5:
        return True
    return bool(_UNNAMED.fullmatch(name)) and not (parse_ratings(column)[0] > 5).any()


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
