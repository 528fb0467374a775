"""What a column's wording shows, in any language and without a labeler."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from sentivote.sentiment import Floats, Mask
from sentivote.text import letter_count

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7a3"
LETTER = "[A-Za-z\u00c0-\u1fff\u3040-\ud7a3]"  # near enough, and far quicker to compile than \pL
# Two words, or four characters of a script that is written without spaces.
_PROSE = rf"{LETTER}{{2}}\S*\s+\S*{LETTER}|[{_UNSPACED}]{{4}}"
_STEM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|(?<![\w@#/.])([^\W\d{_UNSPACED}]{{3,5}})")
_COMPARED_TEXTS, _COMPARED_CHARACTERS = 100, 100

# On real reviews in eight languages, `likeness` is 0.01 to 0.10.
_REPLY_LIKENESS, _CERTAIN_LIKENESS = 0.12, 0.18
_REPLY_LETTERS = 40


def prose_cells(column: pd.Series) -> pd.Series:
    return column.str.slice(0, _COMPARED_CHARACTERS).str.contains(_PROSE)


def is_prose(column: pd.Series) -> bool:
    filled = column[column != ""]
    return bool(len(filled)) and prose_cells(filled.iloc[:: max(1, len(filled) // 300)]).mean() >= 0.3


def volume(column: pd.Series) -> int:
    """How much the column says. Stock titles and product names repeat, so they say little."""
    return int(column.drop_duplicates().str.len().sum())


def is_free_text(column: pd.Series) -> bool:
    """Whether people wrote it afresh for each row, unlike names, places, dates and categories."""
    filled = column[prose_cells(column)]
    is_a_name = ~filled.str.contains(r"\s\p{Ll}") & filled.str.contains(r"\p{Lu}")
    has_number = filled.str.contains(r"\d")
    return filled.nunique() > len(filled) / 2 and is_a_name.mean() < 0.6 and has_number.mean() < 0.8


def is_sentences(column: pd.Series) -> bool:
    """Whether most cells end as a sentence does, which titles and names do not."""
    return bool(column[column != ""].str.contains(r"[.!?。！？؟।]$").mean() > 0.6)


def stems(text: str) -> set[str]:
    """The first five letters of each word; in a script without spaces, each pair of characters."""
    return {pair or stem for pair, stem in _STEM.findall(text.lower())}


def likeness(column: pd.Series) -> float:
    """The chance that a word from the start of one cell is in another cell too."""
    cells = column[column != ""].head(_COMPARED_TEXTS).str.slice(0, _COMPARED_CHARACTERS)
    each = [words for cell in cells if (words := {stem for stem in stems(cell) if len(stem) != 3})]
    if len(each) < 2:
        return 0.0
    uses = Counter(word for words in each for word in words)
    return float(np.mean([np.mean([uses[word] - 1 for word in words]) for words in each])) / (len(each) - 1)


def is_made_from(column: pd.Series, texts: pd.Series) -> bool:
    """Whether it mostly repeats the words of the texts beside it, as a cleaned or shortened copy does."""
    pairs = zip(column.head(_COMPARED_TEXTS).map(stems), texts.head(_COMPARED_TEXTS).map(stems), strict=True)
    shared = [len(own & theirs) / len(own) for own, theirs in pairs if own]
    return bool(shared and np.mean(shared) > 0.5)


def is_like_replies(column: pd.Series, beyond_doubt: bool = False) -> bool:
    """A seller's replies are long, and say the same few things."""
    letters = [letter_count(cell) for cell in column[column != ""].head(_COMPARED_TEXTS)]
    least = _CERTAIN_LIKENESS if beyond_doubt else _REPLY_LIKENESS
    return bool(letters and np.median(letters) >= _REPLY_LETTERS and likeness(column) >= least)


class WordLeanings:
    """Which words go with high ratings and which with low ones, in one file."""

    def __init__(self, texts: Iterable[str], is_high: Mask) -> None:
        self._words = [stems(text[: 5 * _COMPARED_CHARACTERS]) for text in texts]
        self._is_high = is_high
        self._uses: tuple[Counter[str], Counter[str]] = (Counter(), Counter())
        for words, high in zip(self._words, is_high.tolist(), strict=True):
            self._uses[high].update(words)
        self._high_share = float(is_high.mean())

    def _surprise(self, low: int, high: int) -> float:
        """By how many standard deviations a word's uses lean to high ratings."""
        expected = (low + high) * self._high_share
        return (high - expected) / math.sqrt(expected * (1 - self._high_share) + 1)

    def strongest(self, text: str) -> float:
        low, high = self._uses
        return max((abs(self._surprise(low[word], high[word])) for word in stems(text)), default=0.0)

    def held_out(self) -> Floats:
        """Each text's leaning, by what its words do in the other texts."""
        low, high = self._uses
        return np.array(
            [
                sum(self._surprise(low[word] - (not own), high[word] - own) for word in words)
                for words, own in zip(self._words, self._is_high.tolist(), strict=True)
            ]
        )
