"""What the labelers that run a transformer on this machine share."""

import json
import re
from collections.abc import Sequence

import numpy as np
from pydantic import field_validator

from sentivote.inference import VERSION, Checkpoint, Model, Task, softmax
from sentivote.labelers.base import Labeler
from sentivote.labelers.emoji import with_emoji_in_words
from sentivote.sentiment import ALL_CLASSES
from sentivote.settings import Names, Options
from sentivote.votes import Abstention, Answer, Vote, Voter

_ENGLISH = frozenset({"en"})
# These need no model card, which a cache filled by transformers lacks. None stands for any language.
_KNOWN_LANGUAGES = {
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": _ENGLISH,
    "distilbert-base-uncased-finetuned-sst-2-english": _ENGLISH,
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0": _ENGLISH,
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33": _ENGLISH,
    "facebook/bart-large-mnli": _ENGLISH,
    # Its card lists the six that it was tuned on, but its base knows a hundred, and the tuning carries over.
    "nlptown/bert-base-multilingual-uncased-sentiment": None,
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
        spec = f"{family}:{self.argument}"
        self.voter = Voter(spec, spec, "probability", names, labels, tuple(sorted(set(labels))))
        passes = len(task.hypotheses) or 1
        self.seconds_per_text = _SECONDS_FOR_BERT_BASE * self.checkpoint.relative_size() * passes

    @property
    def fingerprint(self) -> str:
        task, precision = self.model.task, "full" if self.options.full_precision else "fast"
        reading = json.dumps([self.columns, self.voter.score_classes, task.hypotheses, task.entailment])
        return f"{self.family} v{VERSION} {self.model.identity} {precision} {reading}"

    def check_ready(self) -> None:
        self.model.load()

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        texts = [with_emoji_in_words(text) for text in texts]
        logits, cut = self.model.run(texts)
        scores = softmax(logits[:, self.columns])
        labels = (scores @ np.equal.outer(self.voter.score_classes, ALL_CLASSES)).argmax(axis=1)
        return [
            Vote(label, tuple(row), was_cut) if text else _NO_WORDS
            for text, label, row, was_cut in zip(
                texts, labels.tolist(), scores.tolist(), cut.tolist(), strict=True
            )
        ]
