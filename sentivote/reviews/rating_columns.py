"""Which column holds the rating: by its usual names, and by its contents."""

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.prose import WordLeanings
from sentivote.reviews.ratings import is_yes_or_no, mostly_ratings, parse_ratings
from sentivote.sentiment import Floats

_ROWS_TO_COMPARE_WITH_TEXTS = range(30, 500)


def find_rating(sample: pd.DataFrame, texts: pd.Series) -> str | None:
    """`sample` has the columns that are neither the text nor the id."""
    about = [name for name in sample if names.about_the_review(name)]
    columns = [name for name in about if mostly_ratings(sample[name], loosely=True)]
    likely = (
        names.best_named(columns, names.RATING_TIERS[:1])
        # A column that says "rating" or "stars" is the rating even while it is empty or unreadable.
        or names.best_named(sample, names.RATING_TIERS[:1])[:1]
        or names.best_named(columns, names.RATING_TIERS)
        or [name for name in columns if {"rating", "stars"} & set(names.words(name))]
        or [name for name in columns if _says_so(name, sample[name])]
    )
    if len(likely) > 1 and not all(sample[name].equals(sample[likely[0]]) for name in likely):
        raise InputError(
            "More than one column could be the rating. Choose with --rating, or pass --rating none.",
            cells=f"They are {names.with_examples(sample, likely)}.",
        )
    if likely:
        return likely[0]
    # By contents alone, a column is taken only if it has no rival. The summary names the others.
    numbers = [name for name in _unclaimed(sample) if _is_spread_like_ratings(sample[name], texts)]
    likely = numbers or [name for name in about if _is_verdict(name, sample[name])]
    return likely[0] if len(likely) == 1 else None


def possible_ratings(sample: pd.DataFrame) -> list[str]:
    """The columns of a few small numbers, or of yes and no."""
    return [name for name in _unclaimed(sample) if is_yes_or_no(sample[name]) or len(_small(sample[name]))]


def _unclaimed(sample: pd.DataFrame) -> list[str]:
    return [name for name in sample if names.could_be_rating(name) and sample[name].nunique() > 1]


def _says_so(name: str, column: pd.Series) -> bool:
    """Whether the cells say that they are stars, or are 1 to 5 in a file with no header."""
    ratings, tops = parse_ratings(column)
    if column.str.contains(r"(?i)[★⭐]|star|out of").mean() >= 0.5 or np.isin(tops, (5, 10)).mean() >= 0.5:
        return True
    return names.is_unnamed(name) and not is_yes_or_no(column) and not (ratings > 5).any()


def _is_verdict(name: str, column: pd.Series) -> bool:
    """Yes and no say nothing of what was asked: it may be "verified?" as well as "recommended?"."""
    cells = column[column != ""]
    if not len(cells) or not (is_yes_or_no(cells) or cells.isin(["0", "1"]).all()):
        return False
    return names.asks_for_verdict(name) or names.asks_for_verdict(cells.iloc[0]) or cells.iloc[0] in "👍👎"


def _small(column: pd.Series) -> Floats:
    """The column's numbers, if nearly all are whole or half steps up to 10 and they do not count the rows."""
    ratings = parse_ratings(column[~column.str.lower().isin(names.MISSING)])[0]
    small = ratings[(ratings >= 0) & (ratings <= 10) & (ratings % 0.5 == 0)]
    counts_rows = len(small) > 2 and (np.diff(small) == 1).all()
    return small if len(small) >= 0.9 * len(ratings) and not counts_rows and (small > 2).any() else small[:0]


def _is_spread_like_ratings(column: pd.Series, texts: pd.Series) -> bool:
    """Ratings reach the top of a usual scale, and often. Counts of things thin out from 0 or 1."""
    small = _small(column)
    if not len(small):
        return False
    top = 5 if np.quantile(small, 0.95, method="lower") <= 5 else 10
    is_high = small >= 0.8 * top
    if small.max() < 0.9 * top or is_high.mean() < 0.2 or (small == 0).mean() > 0.25:
        return False
    if top == 10 and (small > 5).mean() < 0.4:
        return False
    if small.min() > (top + 1) // 2:
        return False
    # Sizes, months and codes may be spread just so. Where there are rows enough to tell, the wording does.
    return len(small) < _ROWS_TO_COMPARE_WITH_TEXTS.start or _goes_with(column, texts, top)


def _goes_with(column: pd.Series, texts: pd.Series, top: int) -> bool:
    """Whether the texts' words tell high numbers from low ones, well beyond chance (Mann-Whitney)."""
    ratings = parse_ratings(column)[0]
    rows = np.flatnonzero(np.isfinite(ratings))[: _ROWS_TO_COMPARE_WITH_TEXTS.stop]
    is_high = ratings[rows] >= 0.7 * top
    if is_high.all() or not is_high.any():
        return False
    leanings = WordLeanings(texts.iloc[rows], is_high).held_out()
    in_order = leanings[is_high, None] > leanings[~is_high]
    return bool(in_order.mean() >= 0.5 + 3 * np.sqrt((len(rows) + 1) / (12 * in_order.size)))
