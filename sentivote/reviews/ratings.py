"""Ratings as people write them -> numbers, their scale, and 1-5 stars."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews.cells import as_text
from sentivote.sentiment import Floats, Mask

_NUMBER = r"[+-]?\d{1,6}(?:[.,]\d+)?(?:e[+-]?\d\d?)?"
_UNIT = r"(?:stars?|sternen?|[ée]toiles?|estrellas?|estrelas?|stelle|points?|[★⭐*星分])"
_RATING = re.compile(
    rf"(?:rat(?:ed|ing):? *)?({_NUMBER})[ -]*{_UNIT}? *"
    rf"(?:(?:/|out of|of|von|sur|de|su|van) *({_NUMBER}))? *{_UNIT}?\.?"
)
_STAR_SIGNS = re.compile(r"([★⭐🌟*]+)(1⁄2)?([☆✩]*)")
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_NUMBER_WORD = re.compile(rf"\b({'|'.join(_NUMBER_WORDS)})\b")
_SCALE = re.compile(rf"\s*({_NUMBER})\s*(?:-|–|to|\.\.)\s*({_NUMBER})\s*")

# This share of the ratings may lie off the scale, as slips, without changing which scale is taken.
_SLIPS = 0.02
_FEW = 0.2


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _parse(cell: str) -> tuple[float, float]:
    """A cell's rating, and the top of the scale where the cell states it; NaN for either if not."""
    cell = (
        unicodedata.normalize("NFKC", cell[:60])
        .lower()
        .replace("\ufe0f", "")
        .replace("−", "-")
        .strip("' \t\n")
    )
    if signs := _STAR_SIGNS.fullmatch(cell.replace(" ", "")):
        return len(signs[1]) + (0.5 if signs[2] else 0), math.nan
    if written := _RATING.fullmatch(_NUMBER_WORD.sub(lambda word: _NUMBER_WORDS[word[1]], cell)):
        return _number(written[1]), _number(written[2]) if written[2] else math.nan
    return math.nan, math.nan


def parse_ratings(column: pd.Series) -> tuple[Floats, Floats]:
    """Each cell's rating and the top of the scale that it states ("4/5"); NaN where there is none."""
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    parsed = np.array([_parse(cell) for cell in as_text(pd.Series(cells))], float).reshape(-1, 2)
    return parsed[codes, 0], parsed[codes, 1]


@dataclass(frozen=True)
class Scale:
    """The range of the ratings. It is written from worst to best, so school marks are `6-1`."""

    low: float
    high: float
    low_is_best: bool = False

    def __str__(self) -> str:
        worst, best = (self.high, self.low) if self.low_is_best else (self.low, self.high)
        return f"{worst:g}-{best:g}"

    def reversed(self) -> Self:
        return replace(self, low_is_best=not self.low_is_best)

    @classmethod
    def parse(cls, text: str) -> Self:
        ends = _SCALE.fullmatch(text)
        if not ends or _number(ends[1]) == _number(ends[2]):
            raise InputError(f"--scale {text}: write the worst and the best rating, such as 1-10 or 6-1.")
        worst, best = _number(ends[1]), _number(ends[2])
        return cls(min(worst, best), max(worst, best), best < worst)

    @classmethod
    def of(cls, ratings: Floats, tops: Floats, column: str) -> Self:
        """The usual scale that these ratings are on. It is never stretched to the range seen."""
        stated = np.unique(tops[~np.isnan(tops)])
        ratings = ratings[~np.isnan(ratings)]
        ratings = _without_slips(ratings, (ratings < 0) | (ratings > 10))
        if len(stated) == 1 and stated[0] > 0:
            return cls(0 if ratings.min() == 0 or not 1 < stated[0] <= 10 else 1, stated[0])
        ratings = _without_slips(ratings, ratings > 5)
        low, high = np.quantile(ratings, [_SLIPS, 1 - _SLIPS], method="nearest")
        if len(stated) == 0 and low >= 0:
            # Ratings that stop at 6 or 7 have scales of their own, and a few above 5 may all be slips.
            if ratings.max() > 7 and high <= 10 and (ratings > 5).mean() >= _FEW:
                return cls(0 if ratings.min() == 0 else 1, 10)
            # Beside ratings up to 5, a 0 means "not rated"; without a 5 the numbers may well be classes.
            if ratings.max() <= 5 and (ratings.max() > 4 or low >= 1 or (low >= 0.5 and high > 1)):
                return cls(1, 5)
        seen = cls(ratings.min(), ratings.max())
        likely = cls(min(math.floor(seen.low), 1), math.ceil(seen.high))
        raise InputError(
            f"The ratings in '{column}' run from {seen.low:g} to {seen.high:g}, which could be more than one "
            f"scale, or classes and not ratings. Name the scale from worst to best, as in --scale {likely} "
            f"or, if {likely.low:g} is best, --scale {likely.reversed()}; or pass --rating none."
        )

    def check_fits(self, ratings: Floats, column: str) -> None:
        if (ratings > self.high).sum() > max(1, np.isfinite(ratings).sum() / 10):
            raise InputError(
                f"The ratings in '{column}' go up to {np.nanmax(ratings):g}, which is off the scale {self}. "
                "Name the right one with --scale."
            )

    def holds(self, ratings: Floats) -> Mask:
        lowest = 0.5 if self.low == 1 else self.low  # half a star
        return (ratings >= lowest) & (ratings <= self.high)

    def stars(self, ratings: Floats) -> Floats:
        stars = np.clip(1 + 4 * (ratings - self.low) / (self.high - self.low), 1, 5)
        return 6 - stars if self.low_is_best else stars


def _without_slips(ratings: Floats, off_scale: Mask) -> Floats:
    are_slips = off_scale.sum() <= max(1, _SLIPS * len(ratings)) and off_scale.mean() < _FEW
    return ratings[~off_scale] if are_slips else ratings
