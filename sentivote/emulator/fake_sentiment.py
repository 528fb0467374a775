"""Made-up scores for mocks and emulators: VADER's score, with noise of each service's own."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import blake2b
from statistics import NormalDist
from typing import Any

_CHARACTERS_READ = 2000  # VADER's time grows with the square of the length
_NOISE_OF_SERVICE = {"google": 0.14, "amazon": 0.17, "watson": 0.24, "azure": 0.2, "llm": 0.1}


@dataclass(frozen=True)
class FakeSentiment:
    polarity: float
    mixed: bool

    @property
    def label(self) -> str:
        if self.mixed:
            return "mixed"
        return "positive" if self.polarity > 0.2 else "negative" if self.polarity < -0.2 else "neutral"

    def shares(self, with_mixed: bool = False) -> list[float]:
        """Probabilities of negative, neutral, positive and, if asked for, mixed."""
        logits = [-5 * self.polarity, 1.0, 5 * self.polarity]
        if with_mixed:
            logits.append(3.0 if self.mixed else -2.0)
        weights = [math.exp(logit) for logit in logits]
        return [round(weight / sum(weights), 6) for weight in weights]


def fake_sentiment(service: str, text: str) -> FakeSentiment:
    """Always the same for one service and text."""
    compound, least_side = _vader(text[:_CHARACTERS_READ])
    polarity = max(
        -1.0,
        min(1.0, compound + NormalDist(0, _NOISE_OF_SERVICE[service]).inv_cdf(uniform_hash(service, text))),
    )
    return FakeSentiment(round(polarity, 3), mixed=least_side > 0.15 and abs(polarity) < 0.4)


def uniform_hash(purpose: str, text: str) -> float:
    """A fixed, uniform number strictly between 0 and 1."""
    digest = blake2b(f"{purpose}:{text}".encode("utf-8", "replace"), digest_size=4).digest()
    return (int.from_bytes(digest) + 0.5) / 2**32


@lru_cache(maxsize=50_000)
def _vader(text: str) -> tuple[float, float]:
    scores = _analyser().polarity_scores(text.replace("’", "'"))
    return scores["compound"], min(scores["pos"], scores["neg"])


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
