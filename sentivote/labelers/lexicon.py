"""What the labelers that look words up in an English list share."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from importlib.metadata import version
from typing import ClassVar

import numpy as np

from sentivote.labelers.base import Labeler
from sentivote.labelers.emoji import words_and_feelings
from sentivote.labelers.thresholds import Thresholds
from sentivote.sentiment import Codes, Floats
from sentivote.settings import Options
from sentivote.text import start_and_end
from sentivote.votes import Abstention, Answer, Vote, Voter

VERSION = 2  # rises with any change that can change a score
MAX_CHARACTERS = 5_000  # VADER's time grows with the square of the length
_NO_KNOWN_WORD = Abstention("no known word")
_MISSING_SPACE = re.compile(r"[.,!?;…](?=[A-Za-z]{2})")
# Three unknown words, past which no "not" or "very" reaches.
_OUT_OF_REACH = "xxx xxx xxx"


class Lexicon(Labeler):
    """Gives each text a polarity, and abstains where it knows no word."""

    Settings: ClassVar[type[Options]] = Thresholds
    name: ClassVar[str]
    library: ClassVar[str]

    languages = frozenset({"en"})
    batch_size = 20_000

    def __init__(self, argument: str, options: Thresholds) -> None:
        super().__init__(argument, options)
        self.voter = Voter(self.name, self.name, "polarity", ("polarity",))

    @property
    def fingerprint(self) -> str:
        return f"{self.name} v{VERSION} {self.library}=={version(self.library)}"

    @abstractmethod
    def polarity(self, text: str) -> float | None:
        """From -1 to 1, or None if no word of the prepared `text` is in the lexicon."""

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        parts = [words_and_feelings(text) for text in texts]
        polarities = [self.polarity(_prepared(*part)) for part in parts]
        labels = self.options.labels(np.array(polarities, float)).tolist()
        return [
            _NO_KNOWN_WORD if polarity is None else Vote(label, (polarity,), len(words) > MAX_CHARACTERS)
            for (words, _), polarity, label in zip(parts, polarities, labels, strict=True)
        ]

    def relabel(self, labels: Codes, scores: Floats) -> Codes:
        return self.options.relabel(labels, scores)


def _prepared(words: str, feelings: list[str]) -> str:
    text = _MISSING_SPACE.sub(_with_space, start_and_end(words, MAX_CHARACTERS))
    return " ".join([text, _OUT_OF_REACH, *feelings]) if feelings else text


def _with_space(mark: re.Match[str]) -> str:
    return f"{mark[0]} "
