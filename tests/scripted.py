"""Made-up reviews with planted labels, and labelers whose errors and failures a test can set."""

import hashlib
import os
import random
import sys
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import sentivote
from sentivote.engine.executor import Executor, answer
from sentivote.engine.labeling import carry_out
from sentivote.labelers.base import Labeler, Service
from sentivote.sentiment import ALL_CLASSES, LABELS
from sentivote.settings import Options, Settings
from sentivote.votes import BUDGET_SPENT, Abstention, Failure, Vote, Voter

WORDS = ("awful", "passable", "lovely")


class Killed(BaseException):
    """Stands for the end of the process: nothing catches it."""


@dataclass
class Script:
    asked: dict = field(default_factory=lambda: defaultdict(list))
    fails: object = None  # (labeler's name, text) -> whether that answer fails
    killed_after: float = np.inf  # texts
    ceiling: int = 1  # the units reserved for a paid text
    billed: float = 1
    destination: str = "vendor"
    refusal_settings: str = ""  # "strict" refuses texts that are passable

    def answer(self, name, text, noise):
        if sum(map(len, self.asked.values())) >= self.killed_after:
            raise Killed
        self.asked[name].append(text)
        if self.fails and self.fails(name, text):
            return Failure("503 unavailable")
        if self.refusal_settings == "strict" and "passable" in text:
            return Abstention("over the limit")
        if "poison" in text:
            raise RuntimeError(text)
        chance = random.Random(name + text)
        logits = np.array([3.0 * (word in text) + chance.gauss(0, noise) for word in WORDS])
        probabilities = np.exp(logits) / np.exp(logits).sum()
        return Vote(
            int(probabilities.argmax()),
            tuple(probabilities.tolist()),
            vector=vector_of(text) if name == "v" else None,
        )


SCRIPT = Script()


def vector_of(text):
    return hashlib.sha256(text.encode()).digest()


class Free(Labeler):
    class Settings(Options):
        noise: float = 1.2
        die_once_at: Path | None = None  # a file whose presence ends the first process to see it

    needs_argument = True
    languages = frozenset({"en"})
    seconds_per_text = 0.01
    batch_size = 500

    def __init__(self, argument, options):
        super().__init__(argument, options)
        self.voter = Voter(argument, "scripted", "probability", LABELS, ALL_CLASSES)

    @property
    def fingerprint(self):
        return f"scripted:{self.argument}:{self.options.noise}"

    def ask(self, texts, languages):
        if self.options.die_once_at and self.options.die_once_at.exists():
            self.options.die_once_at.unlink()
            os._exit(1)
        return [SCRIPT.answer(self.argument, text, self.options.noise) for text in texts]


class Paid(Free, Service):
    unit = "text"
    usd_per_unit = 0.001

    def __init__(self, argument, options):
        super().__init__(argument, options)
        self.destination, self.refusal_settings = SCRIPT.destination, SCRIPT.refusal_settings
        self.simulated = self.destination.startswith("emulator")

    @property
    def fingerprint(self):
        return super().fingerprint + ":emulated" * self.simulated

    def knows(self, language):
        return True

    def language_sent(self, language):
        return language

    def units(self, text):
        return SCRIPT.ceiling

    def ask_paying(self, texts, languages, budget):
        for position, text in enumerate(texts):
            ticket = budget.reserve(SCRIPT.ceiling, SCRIPT.ceiling * self.usd_per_unit)
            given = Failure(BUDGET_SPENT) if ticket is None else self.ask([text], ["en"])[0]
            units = SCRIPT.billed if isinstance(given, Vote) else 0
            budget.settle(ticket, units, units * self.usd_per_unit, {position: given})

    def stop(self):
        pass


def planted(rows, seed=0):
    """Reviews whose `truth` is named in their text, with stars that are right four times in five."""
    chance = np.random.default_rng(seed)
    truth = chance.choice(3, rows, p=[0.25, 0.15, 0.6])
    stars = np.where(chance.random(rows) < 0.8, 2 * truth + 1, chance.integers(1, 6, rows))
    return pd.DataFrame(
        {
            "id": [f"r{seed}-{number}" for number in range(rows)],
            "text": [f"The order {seed}x{number} was {WORDS[label]}" for number, label in enumerate(truth)],
            "rating": stars,
            "truth": np.array(LABELS)[truth],
        }
    )


class InTurn(Executor):
    def run(self, batches):
        return ((batch, answer(batch)) for batch in batches)


def _without_prefect(paths, settings, run):
    return carry_out(run, Settings(**settings), InTurn())


def _quickly(verb, *arguments, **keywords):
    """The verb itself, with its batches answered one at a time and no Prefect server."""
    flows = {
        "sentivote.flows.server": SimpleNamespace(warm_up=lambda: None, prefect_api=nullcontext),
        "sentivote.flows.labeling": SimpleNamespace(label_flow=_without_prefect),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, module in flows.items():
            patch.setitem(sys.modules, name, module)
        return verb(*arguments, **keywords)


def label(reviews, labelers="free:a,free:b,free:c", out=None, **options):
    return _quickly(sentivote.label, reviews, out, labelers=labelers, **{"language": "en", **options})


def retry(out=None, **options):
    return _quickly(sentivote.retry, out, **options)
