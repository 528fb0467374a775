"""Ratings as people write them -> numbers, their scale, and 1-5 stars."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.cells import as_text, keywords
from sentivote.sentiment import Floats, Mask

_NUMBER = r"[+-]?\d{1,6}(?:[.,]\d+)?(?:e[+-]?\d\d?)?"
_UNIT = r"(?:stars?|points?|[★⭐*星分])"
_PLAIN = re.compile(rf"(?:rat(?:ed|ing):? *)?({_NUMBER})[ -]*{_UNIT}?(?: */ *({_NUMBER}) *{_UNIT}?)?\.?")
# Any language says "4 of 5" with a few words around two numbers, but some put the 5 first.
_STEP = r"(\d{1,3}(?:[.,]\d)?)"
_OUT_OF = re.compile(
    rf"\D{{0,15}}{_STEP}( ?/ ?|[ -]*[^\W\d]\D{{0,24}}){_STEP}(?![\d/:]|[.,-]\d).*", re.DOTALL
)
_BESIDE_A_WORD = re.compile(rf"(?:[^\d:]{{1,12}}: ?|[星별★] ?)?{_STEP}(?:[ -]?[^\d\s]{{1,12}})?")
_TOPS = (5, 10, 100)
_PLAIN_SIGNS = str.maketrans("−٫", "-.", "\ufe0f")
_STAR_SIGNS = re.compile(r"([★⭐🌟*]+)(1⁄2)?([☆✩]*)")
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_NUMBER_WORD = re.compile(rf"\b({'|'.join(_NUMBER_WORDS)})\b")
_YES = "yes,y,true,recommended,👍,ja,wahr,oui,vrai,si,sí,sì,sim,tak,ano,evet,ya,да,是,はい,예,نعم"
_NO = (
    "no,n,false,not recommended,👎,nein,nee,nej,falsch,non,faux,não,nie,ne,hayır,tidak,нет,否,いいえ,"
    "아니요,لا"
)
_YES_OR_NO = dict.fromkeys(_YES.split(","), 1.0) | dict.fromkeys(_NO.split(","), 0.0)
_SCALE = re.compile(rf"\s*({_NUMBER})\s*(?:-|–|to|\.\.)\s*({_NUMBER})\s*")

# This share of the ratings may lie off the scale, as slips, without changing which scale is taken.
_SLIPS = 0.02
_FEW = 0.2
_CELLS_TRIED = 200


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _parse(cell: str, loosely: bool) -> tuple[float, float]:
    """A cell's rating, and the top of the scale where the cell states it; NaN for either if not."""
    cell = unicodedata.normalize("NFKC", cell[:60]).lower().translate(_PLAIN_SIGNS).strip("' \t\n")
    if signs := _STAR_SIGNS.fullmatch(cell.replace(" ", "")):
        return len(signs[1]) + (0.5 if signs[2] else 0), math.nan
    cell = _NUMBER_WORD.sub(lambda word: _NUMBER_WORDS[word[1]], cell)
    if plain := _PLAIN.fullmatch(cell):
        return _number(plain[1]), _number(plain[2]) if plain[2] else math.nan
    if out_of := _OUT_OF.fullmatch(cell):
        rating, top = sorted([_number(out_of[1]), _number(out_of[3])])
        if top in _TOPS or out_of[2].strip() == "out of":
            return rating, top
    if loosely and (beside := _BESIDE_A_WORD.fullmatch(cell)):
        return _number(beside[1]), math.nan
    return math.nan, math.nan


def parse_ratings(column: pd.Series, loosely: bool = True) -> tuple[Floats, Floats]:
    """Each cell's rating and the top of the scale that it states ("4/5"); NaN where there is none.

    Read `loosely`, any word beside a number is taken to mean "stars". Yes and no are 1 and 0 out of 1.
    """
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    cells = as_text(pd.Series(distinct))
    if is_yes_or_no(cells):
        answers = keywords(pd.Index(cells)).map(_YES_OR_NO).to_numpy(float)[codes]
        return answers, np.where(np.isnan(answers), np.nan, 1.0)
    parsed = np.array([_parse(cell, loosely) for cell in cells.tolist()], float).reshape(-1, 2)
    return parsed[codes, 0], parsed[codes, 1]


def is_rating(cell: str) -> bool:
    return not math.isnan(_parse(cell, loosely=False)[0])


def is_yes_or_no(cells: pd.Series) -> bool:
    distinct = cells.unique()
    if len(distinct) > len(_YES_OR_NO):
        return False
    answers = set(keywords(pd.Index(distinct, dtype="str"))) - set(names.MISSING)
    return bool(answers) and answers <= set(_YES_OR_NO)


def mostly_ratings(cells: pd.Series, loosely: bool = False) -> bool:
    filled = cells[~cells.str.lower().isin(names.MISSING)]
    filled = filled.iloc[:: max(1, len(filled) // _CELLS_TRIED)]
    return bool(len(filled)) and np.isfinite(parse_ratings(filled, loosely)[0]).mean() >= 0.5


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
        if names.asks_for_verdict(column) and ratings.max() <= 1:
            return cls(0, 1)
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
            "Its ratings could be on more than one scale, or be classes and not ratings. Name the scale from "
            "worst to best with --scale, or pass --rating none.",
            cells=f"Those in '{column}' run from {seen.low:g} to {seen.high:g}: try --scale {likely} or, if "
            f"{likely.low:g} is best, --scale {likely.reversed()}.",
        )

    def check_fits(self, ratings: Floats, column: str) -> None:
        if (ratings > self.high).sum() > max(1, np.isfinite(ratings).sum() / 10):
            raise InputError(
                f"Its ratings are off the scale {self}. Name the right one with --scale.",
                cells=f"Those in '{column}' go up to {np.nanmax(ratings):g}.",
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
