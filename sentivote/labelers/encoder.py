"""`encoder`: a multilingual sentence encoder, and a linear head that reads sentiment from its vectors."""

import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from sentivote.errors import InputError
from sentivote.inference import Checkpoint, Model, Task, softmax
from sentivote.labelers.base import Labeler
from sentivote.labelers.emoji import with_emoji_in_words
from sentivote.labelers.transformer import answers, model_fingerprint, seconds_per_text
from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE, Floats
from sentivote.settings import Options
from sentivote.votes import NO_OPINION, Answer, Voter

# The two ways to be neutral lie in different directions, so a linear head needs an output for each.
OUTPUTS = {"negative": NEGATIVE, "mixed": NEUTRAL, NO_OPINION: NEUTRAL, "positive": POSITIVE}
SHIPPED_HEAD = "encoder_head.json"

_WORD, _DOUBLED = re.compile(r"\b[a-z]{2,}\b"), re.compile(r"(.)\1+")
_LEAST_SHARE_OF_WORDS = 0.3  # fewer are chance likenesses in another language
_SOUND_ALIKE = str.maketrans("wzq", "vjk", "h")


class Head(BaseModel):
    """`languages` are those that it is known to read. `weights` has a row for each of OUTPUTS.

    The encoder makes nothing of romanised Hindi, so `words` adds a weight for each output to those words.
    """

    encoder: str
    languages: tuple[str, ...]
    weights: list[list[float]]
    biases: list[float]
    words: dict[str, list[float]] = {}

    @classmethod
    def read(cls, path: Path | None = None) -> Self:
        try:
            return cls.model_validate_json((path or files(__package__).joinpath(SHIPPED_HEAD)).read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(f"{path} is not a head for the labeler 'encoder'. Check the path.") from error

    def logits(self, vectors: NDArray[np.int8], texts: Sequence[str]) -> Floats:
        unit = vectors / np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True)
        logits = unit @ np.array(self.weights).T + self.biases
        for row, text in enumerate(texts):
            words = spellings(text)
            found = [self.words[word] for word in sorted(words) if word in self.words]
            if found and len(found) >= _LEAST_SHARE_OF_WORDS * len(words):
                logits[row] += np.sum(found, axis=0)
        return np.asarray(logits)


def spellings(text: str) -> set[str]:
    """Its words, with the ways of spelling one sound made the same: bekaar and bekar, achha and acha."""
    return {_DOUBLED.sub(r"\1", word.translate(_SOUND_ALIKE)) for word in _WORD.findall(text.lower())}


class EncoderOptions(Options):
    head: Path | None = None  # in the place of the shipped one
    full_precision: bool = False


class Encoder(Labeler):
    """Its votes carry the texts' vectors, so that no text need be encoded twice."""

    Settings = EncoderOptions

    def __init__(self, argument: str, options: EncoderOptions) -> None:
        super().__init__(argument, options)
        self.head = Head.read(options.head)
        self.model = Model(Checkpoint.find(self.head.encoder), Task(embedding=True), options.full_precision)
        self.seconds_per_text = seconds_per_text(self.model)
        self.voter = Voter(
            "encoder",
            "encoder",
            "probability",
            tuple(OUTPUTS),
            tuple(OUTPUTS.values()),
            languages=self.head.languages,
        )

    @property
    def fingerprint(self) -> str:
        numbers = self.head.model_dump_json(exclude={"encoder", "languages"}).encode()
        return f"encoder {model_fingerprint(self.model)} {hashlib.sha256(numbers).hexdigest()[:16]}"

    def check_ready(self) -> None:
        self.model.load()

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        texts = [with_emoji_in_words(text) for text in texts]
        exact, cut = self.model.run(texts)
        vectors = as_bytes(exact)
        return answers(self.voter, texts, softmax(self.head.logits(vectors, texts)), cut, vectors)


def as_bytes(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Only a vector's direction counts, so each is scaled to fill a byte."""
    return np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
