"""TextBlob's default analyser: the mean polarity of the adjectives that it knows."""

import re
from functools import cache

from sentivote.labelers.lexicon import Lexicon


class TextBlob(Lexicon):
    name = "textblob"
    library = "textblob"
    seconds_per_text = 0.00003

    def polarity(self, text: str) -> float | None:
        analyzer = _analyzer()
        # TextBlob's own tokenizer breaks "n't" up, and so misses the negation.
        tokens = analyzer.tokens.findall(text.lower().replace("n't", " not"))
        found = analyzer.assess(analyzer, [(token, None) for token in tokens])
        # It also lists plain words such as "other", as neither polar nor subjective.
        if not any(polarity or subjectivity for _, polarity, subjectivity, _ in found):
            return None
        return sum(polarity for _, polarity, _, _ in found) / len(found)


class _Analyzer(dict):
    """TextBlob's rules over a plain dictionary. Its own checks at every look-up whether it is loaded yet."""

    def __init__(self) -> None:
        from textblob._text import EMOTICONS
        from textblob.en import sentiment

        super().__init__(sentiment.items())
        for setting in ("labeler", "negations", "modifiers", "modifier"):
            setattr(self, setting, getattr(sentiment, setting))
        self.assess = type(sentiment).assessments
        faces = "|".join(re.escape(face.lower()) for group in EMOTICONS.values() for face in sorted(group))
        self.tokens = re.compile(rf"[a-z]\w*(?:[-*]+\w+)*|(?:{faces})(?!\S)|\w+|\(!\)|\.{{3}}|\S")


_analyzer = cache(_Analyzer)
