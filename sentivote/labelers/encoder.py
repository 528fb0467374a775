"""`encoder`: a multilingual sentence encoder, and a linear head that reads sentiment from its vectors."""

import hashlib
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
from sentivote.votes import Answer, Voter

# The two ways to be neutral lie in different directions, so a linear head needs an output for each.
OUTPUTS = {"negative": NEGATIVE, "mixed": NEUTRAL, "no opinion": NEUTRAL, "positive": POSITIVE}
SHIPPED_HEAD = "encoder_head.json"


class Head(BaseModel):
    """`languages` are those that it is known to read. `weights` has a row for each of OUTPUTS."""

    encoder: str
    languages: tuple[str, ...]
    weights: list[list[float]]
    biases: list[float]

    @classmethod
    def read(cls, path: Path | None = None) -> Self:
        try:
            return cls.model_validate_json((path or files(__package__).joinpath(SHIPPED_HEAD)).read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(f"{path} is not a head for the labeler 'encoder'. Check the path.") from error

    def __call__(self, vectors: NDArray[np.int8]) -> Floats:
        unit = vectors / np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True)
        return softmax(unit @ np.array(self.weights).T + self.biases)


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
        numbers = np.append(self.head.weights, self.head.biases).tobytes()
        return f"encoder {model_fingerprint(self.model)} {hashlib.sha256(numbers).hexdigest()[:16]}"

    def check_ready(self) -> None:
        self.model.load()

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        texts = [with_emoji_in_words(text) for text in texts]
        vectors, cut = self.model.run(texts)
        vectors = as_bytes(vectors)
        return answers(self.voter, texts, self.head(vectors), cut, vectors)


def as_bytes(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Only a vector's direction counts, so each is scaled to fill a byte."""
    return np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
