"""VADER (Hutto and Gilbert 2014) on the text as it was written.

The library judges each word, but is shown only the few neighbours that its rules can see. That makes the time
linear in a text's length, and lets most judgements come from a cache.
"""

import string
from functools import cache, lru_cache
from types import SimpleNamespace

from pydantic import Field
from vaderSentiment import vaderSentiment as rules

from sentivote.labelers.lexicon import Lexicon, squashed
from sentivote.labelers.thresholds import Thresholds

_SEEN_BEFORE, _SEEN_AFTER = 3, 2
_PHRASES_IN_RULES = [
    *rules.BOOSTER_DICT,
    *rules.SPECIAL_CASES,
    *rules.NEGATE,
    "but no or at least this doubt",
]
_WORDS_IN_RULES = frozenset(" ".join(_PHRASES_IN_RULES).split())


class PaperThresholds(Thresholds):
    """Those of the majority-voting paper, which lean against the many positive reviews."""

    positive: float = Field(0.35, ge=-1, le=1)
    negative: float = Field(-0.05, ge=-1, le=1)


class Vader(Lexicon):
    Settings = PaperThresholds
    name = "vader"
    library = "vaderSentiment"
    seconds_per_text = 0.00002

    def polarity(self, text: str) -> float | None:
        tokens = text.split()
        words = tuple(map(_word, tokens))
        scored = _scored_words()
        known = [place for place, word in enumerate(words) if word in scored]
        if not known:
            return None
        some_shouted = 0 < sum(map(str.isupper, tokens)) < len(tokens)
        turn = words.index("but") if "but" in words else None
        total = 0.0
        for place in known:
            before = tuple(map(_as_neighbour, words[max(0, place - _SEEN_BEFORE) : place]))
            # Only "no", "kind" and the words of idioms depend on what follows them.
            seen_after = _SEEN_AFTER if words[place].lower() in _WORDS_IN_RULES else 0
            valence = _valence(before, words[place : place + seen_after + 1], some_shouted)
            # Weighed by place: the library finds a word by its score, and so can weigh the wrong one.
            total += valence if turn is None else valence * (0.5 if place < turn else 1.5)
        if total and ("!" in text or "?" in text):
            total += _analyzer()._punctuation_emphasis(text) * (1 if total > 0 else -1)
        return squashed(total)


@cache
def _analyzer() -> rules.SentimentIntensityAnalyzer:
    return rules.SentimentIntensityAnalyzer()


@cache
def _scored_words() -> frozenset[str]:
    words = _analyzer().lexicon.keys() - rules.BOOSTER_DICT.keys()
    return frozenset(form for word in words if word == word.lower() for form in (word, word.upper()))


@lru_cache(maxsize=200_000)
def _word(token: str) -> str:
    """The token as the rules see it: shouted or not, and blank if they take no notice of it."""
    word = token.strip(string.punctuation)
    if len(word) <= 2 and word.lower() != "ok":  # an emoticon, most likely
        word = token
    lower = word.lower()
    if lower in _analyzer().lexicon or _is_in_rules(lower):
        return word if word.isupper() and lower != "but" else lower
    return ""


@lru_cache(maxsize=200_000)
def _as_neighbour(word: str) -> str:
    """To the word that is being judged, one scored neighbour is as good as another."""
    return "good" if word and not _is_in_rules(word.lower()) else word


def _is_in_rules(word: str) -> bool:
    return word in _WORDS_IN_RULES or "n't" in word


@lru_cache(maxsize=200_000)
def _valence(before: tuple[str, ...], onwards: tuple[str, ...], some_shouted: bool) -> float:
    """The score of the first word of `onwards`."""
    if [word.lower() for word in onwards[:2]] == ["kind", "of"]:
        return 0.0
    context = SimpleNamespace(words_and_emoticons=before + onwards, is_cap_diff=some_shouted)
    return _analyzer().sentiment_valence(0, context, onwards[0], len(before), [])[0]
