"""VADER (Hutto and Gilbert 2014), scored by the vaderSentiment library."""

from functools import cache

from pydantic import Field
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentivote.labelers.lexicon import Lexicon
from sentivote.labelers.thresholds import Thresholds

_analyzer = cache(SentimentIntensityAnalyzer)


class PaperThresholds(Thresholds):
    """Those of the majority-voting paper, which lean against the many positive reviews."""

    positive: float = Field(0.35, ge=-1, le=1)
    negative: float = Field(-0.05, ge=-1, le=1)


class Vader(Lexicon):
    Settings = PaperThresholds
    name = "vader"
    library = "vaderSentiment"
    seconds_per_text = 0.00005

    def polarity(self, text: str) -> float | None:
        scores = _analyzer().polarity_scores(text)
        return scores["compound"] if scores["pos"] or scores["neg"] else None
