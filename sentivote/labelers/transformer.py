"""What the labelers that run a transformer on this machine share."""

import json
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from sentivote.inference import VERSION, Checkpoint, Model, Task, softmax
from sentivote.labelers import emoji
from sentivote.labelers.base import Labeler
from sentivote.labelers.emoji import with_emoji_in_words
from sentivote.sentiment import ALL_CLASSES, Floats, Mask
from sentivote.settings import Names, Options
from sentivote.votes import Abstention, Answer, Vote, Voter

NLPTOWN_LANGUAGES = ("de", "en", "es", "fr", "it", "nl")
_NLPTOWN = "nlptown/bert-base-multilingual-uncased-sentiment"
_ENGLISH = frozenset({"en"})
# These need no model card, which a cache filled by transformers lacks. None stands for any language.
_KNOWN_LANGUAGES = {
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": _ENGLISH,
    "distilbert-base-uncased-finetuned-sst-2-english": _ENGLISH,
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0": _ENGLISH,
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33": _ENGLISH,
    "facebook/bart-large-mnli": _ENGLISH,
    _NLPTOWN: None,  # its base knows a hundred languages, and some of the tuning carries over
}
_XNLI_LANGUAGES = "ar bg de el en es fr hi ru sw th tr ur vi zh zh-Hant"
_READ_BEST = {  # the languages that they were tuned on
    _NLPTOWN: NLPTOWN_LANGUAGES,
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": tuple(_XNLI_LANGUAGES.split()),
}
_SECONDS_FOR_BERT_BASE = 0.004
_NO_WORDS = Abstention("no words")


class TransformerOptions(Options):
    languages: Names = ()  # ISO 639-1 codes, or "any"
    revision: str | None = None
    full_precision: bool = False

    @field_validator("languages")
    @classmethod
    def _are_codes(cls, languages: tuple[str, ...]) -> tuple[str, ...]:
        if languages != ("any",) and not all(re.fullmatch("[a-z]{2}", code) for code in languages):
            raise ValueError("give two-letter codes such as en,de, or the word any")
        return languages


class Transformer(Labeler):
    """Votes for the label on which a model puts the most probability."""

    needs_argument = True

    def __init__(self, argument: str, options: TransformerOptions) -> None:
        super().__init__(argument, options)
        self.checkpoint = Checkpoint.find(argument, options.revision)
        if options.languages:
            self.languages = None if options.languages == ("any",) else frozenset(options.languages)
        elif argument in _KNOWN_LANGUAGES:
            self.languages = _KNOWN_LANGUAGES[argument]
        else:
            self.languages = self.checkpoint.card_languages()

    def _set_up(self, family: str, task: Task, outputs: Sequence[tuple[int, str, int]]) -> None:
        """`outputs` runs from the most negative to the most positive: column, name and label of each."""
        self.family = family
        self.model = Model(self.checkpoint, task, self.options.full_precision)
        self.columns, names, labels = zip(*outputs, strict=True)
        spec = f"{family}:{self.argument}" if self.needs_argument else family
        reads = () if self.options.languages else _READ_BEST.get(self.argument, ())
        self.voter = Voter(spec, spec, "probability", names, labels, tuple(sorted(set(labels))), reads)
        self.seconds_per_text = seconds_per_text(self.model)

    @property
    def fingerprint(self) -> str:
        task = self.model.task
        reading = json.dumps([self.columns, self.voter.score_classes, task.hypotheses, task.entailment])
        return f"{self.family} {model_fingerprint(self.model)} {reading}"

    def check_ready(self) -> None:
        self.model.load()

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        texts = [with_emoji_in_words(text) for text in texts]
        logits, cut = self.model.run(texts)
        return answers(self.voter, texts, softmax(logits[:, self.columns]), cut)


def model_fingerprint(model: Model) -> str:
    return f"v{VERSION}.{emoji.VERSION} {model.identity} {'full' if model.full_precision else 'fast'}"


def seconds_per_text(model: Model) -> float:
    return _SECONDS_FOR_BERT_BASE * model.checkpoint.relative_size() * (len(model.task.hypotheses) or 1)


def answers(
    voter: Voter, texts: Sequence[str], scores: Floats, cut: Mask, vectors: NDArray[np.int8] | None = None
) -> list[Answer]:
    """A vote for the label with the most probability, or an abstention for a text with no words."""
    labels = (scores @ np.equal.outer(voter.score_classes, ALL_CLASSES)).argmax(axis=1).tolist()
    return [
        Vote(
            labels[row],
            tuple(scores[row].tolist()),
            bool(cut[row]),
            None if vectors is None else vectors[row].tobytes(),
        )
        if text
        else _NO_WORDS
        for row, text in enumerate(texts)
    ]
