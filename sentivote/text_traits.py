"""Traits that make a review hard to label: negation, length and mixed feeling.

They are found by word lists, for English and, more thinly, German, French, Spanish, Italian, Portuguese,
Dutch, Arabic and Chinese. Words that also occur in English, such as "ma" or "mai", are left out.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sentivote.sentiment import Mask

SHORT_WORDS, LONG_WORDS = 10, 50


def _any_word(words: str, anywhere: str = "") -> str:
    """An RE2 pattern for whole `words`, or for `anywhere` pieces even inside a word."""
    whole = r"(?:^|\PL)(?:" + "|".join(words.split()) + r")(?:\PL|$)"
    return "(?i)" + "|".join([whole, *anywhere.split()])


_NEGATION = _any_word(
    "no not never none nothing nobody nowhere neither nor cannot without hardly barely scarcely "
    "(?:do|does|did|is|was|are|were|ca|wo|ai|could|would|should|has|have|had)n['’`]?t "
    "nicht nichts nie kein(?:e[mnrs]?)? ne pas n['’]\\pL+ jamais rien aucune? nunca nada ningun[oa] "
    "non niente não niet geen nooit و?لا و?لم لن و?ليست? غير",
    anywhere="不[^错錯过過] 没 沒 无 無",  # 不错 is "good" and 不过 is "however"
)
_CONTRAST = _any_word(
    "but however although though whereas despite except nevertheless nonetheless otherwise "
    "aber jedoch obwohl allerdings mais cependant pourtant pero aunque però tuttavia porém embora "
    "maar hoewel و?لكن",
    anywhere="但 不过 不過 可是 虽然 雖然 只是",
)
_PRAISE = _any_word(
    "good great excellent amazing awesome wonderful fantastic perfect best nice loved? loves happy "
    "delicious friendly beautiful comfortable enjoyed"
)
_COMPLAINT = _any_word(
    "bad poor terrible awful horrible worst worse hated? disappoint(?:ed|ing|ment) rude broken? useless "
    "overpriced bland dirty slow sad unfortunately"
)
_UNSPACED_SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}]"


def text_traits(texts: Sequence[str] | NDArray[np.object_]) -> dict[str, Mask]:
    """Which texts have each trait, under the name that reports show. A blank text has none.

    Mixed feeling is a word of contrast, or words of both praise and complaint.
    """
    column = pa.array(texts, pa.large_string(), from_pandas=True).fill_null("")
    words = _word_counts(column)
    return {
        "negation": _found(column, _NEGATION),
        "short": (words > 0) & (words <= SHORT_WORDS),
        "long": words > LONG_WORDS,
        "mixed": _found(column, _CONTRAST) | (_found(column, _PRAISE) & _found(column, _COMPLAINT)),
    }


def _found(column: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(column, pattern))


def _word_counts(column: pa.Array) -> NDArray[np.int64]:
    # Chinese and Japanese have no spaces, and about two characters to a word.
    spaced = pc.utf8_trim_whitespace(pc.replace_substring_regex(column, _UNSPACED_SCRIPT + "{1,2}", " x "))
    pieces = np.asarray(pc.list_value_length(pc.utf8_split_whitespace(spaced)))
    return np.where(np.asarray(pc.binary_length(spaced)) > 0, pieces, 0)
