"""NLTK's VADER after the cleaning of the majority-voting paper, with no data to download."""

from functools import cache
from importlib.resources import files
from typing import Any

from sentivote.errors import import_extra
from sentivote.labelers.lexicon import Lexicon
from sentivote.labelers.vader import PaperThresholds

# The words of NLTK's English list. The paper drops them all, negations too.
_STOP_WORDS = frozenset(files("sentivote.labelers").joinpath("stop_words.txt").read_text("utf-8").split())


class PaperVader(Lexicon):
    Settings = PaperThresholds
    name = "vader-paper"
    library = "nltk"
    seconds_per_text = 0.0003

    def __init__(self, argument: str, options: PaperThresholds) -> None:
        super().__init__(argument, options)
        for module in ("simplemma", "nltk"):
            import_extra(module, "paper", "The labeler 'vader-paper'")

    def polarity(self, text: str) -> float | None:
        scores = _analyzer().polarity_scores(paper_cleaning(text))
        return scores["compound"] if scores["pos"] or scores["neg"] else None


def paper_cleaning(text: str) -> str:
    """Lower case, NLTK's tokens, no stop words, and lemmas: simplemma's, as WordNet is a download."""
    from nltk.tokenize import PunktSentenceTokenizer, word_tokenize
    from simplemma import lemmatize

    sentences = PunktSentenceTokenizer().tokenize(text.lower())
    tokens = [token for sentence in sentences for token in word_tokenize(sentence, preserve_line=True)]
    return " ".join(lemmatize(token, lang="en").lower() for token in tokens if token not in _STOP_WORDS)


@cache
def _analyzer() -> Any:
    import nltk
    from nltk.sentiment.vader import SentimentIntensityAnalyzer

    nltk.data.path.append(str(files("vaderSentiment")))  # which holds the same lexicon as NLTK's download
    return SentimentIntensityAnalyzer("vader_lexicon.txt")
