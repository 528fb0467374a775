"""TextBlob's default analyser: the mean polarity of the adjectives that it knows."""

from functools import cache, lru_cache
from typing import Any

from sentivote.labelers.lexicon import Lexicon


class TextBlob(Lexicon):
    name = "textblob"
    library = "textblob"
    seconds_per_text = 0.00005

    def polarity(self, text: str) -> float | None:
        found = _analyzer().assessments([word for token in text.split() for word in _words(token)])
        # It also lists plain words such as "other", as neither polar nor subjective.
        if not any(polarity or subjectivity for _, polarity, subjectivity, _ in found):
            return None
        return sum(polarity for _, polarity, _, _ in found) / len(found)


@cache
def _analyzer() -> Any:
    from textblob.en import sentiment

    sentiment.load()
    return sentiment


@lru_cache(maxsize=200_000)
def _words(token: str) -> list[tuple[str, None]]:
    """A token's words and marks, with no part of speech. TextBlob would break "n't" up and miss it."""
    sentences = _analyzer().tokenizer(token.replace("n't", " not").replace("N'T", " not"))
    return [(word.lower(), None) for sentence in sentences for word in sentence.split()]
