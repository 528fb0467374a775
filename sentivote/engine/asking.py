"""Asks for the answers that a plan wants, and commits each batch as it arrives."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from tqdm import tqdm

from sentivote.engine.budget import RunBudget
from sentivote.engine.executor import Batch, Executor
from sentivote.engine.vote_table import VoteColumn, VoteTable
from sentivote.planning.problem import TRIVIAL_SECONDS, Ask, Indices
from sentivote.progress import progress_bar
from sentivote.store.ledger import INTERRUPTED, Ledger
from sentivote.votes import Answer

_USUAL_CHARACTERS = 80


@dataclass
class _BatchAccount:
    """A batch's way to the ledger and the run's budget. It gathers the answers that it commits."""

    ledger: Ledger
    budget: RunBudget
    column: VoteColumn
    labeler_id: int
    texts: Indices
    keys: pd.Index
    languages: list[str]
    bar: tqdm
    answers: dict[int, Answer] = field(default_factory=dict)
    _sending: bool = False

    def reserve(self, units: int, usd: float) -> int | None:
        with self.ledger.transaction():
            ticket = self.budget.reserve(self.labeler_id, units, usd)
            if ticket is not None and not self._sending:
                self.ledger.note_sending(self.labeler_id, self.keys.tolist())
                self._sending = True
        return ticket

    def settle(self, ticket: int | None, units: int, usd: float, answers: Mapping[int, Answer]) -> None:
        asked_as = (self.column.asked_as(self.languages[position]) for position in answers)
        keyed = zip(self.keys[list(answers)].tolist(), answers.values(), asked_as, strict=True)
        self.budget.settle(self.labeler_id, ticket, units, usd, keyed)
        self.answers.update(answers)
        self.bar.update(len(answers))


def ask(step: Ask, votes: VoteTable, ledger: Ledger, budget: RunBudget, executor: Executor) -> None:
    corpus, accounts, bars = votes.corpus, {}, []
    # Through the codes, so that a million texts share one "en".
    languages = corpus.languages.categories.to_numpy(object)
    with ExitStack() as stack:
        for column, missing in votes.missing(step.rows, step.voters).items():
            labeler = column.labeler
            labeler_id = ledger.register(labeler.fingerprint, column.name, labeler.remote, labeler.simulated)
            bars.append(stack.enter_context(progress_bar(column.name, len(missing))))
            for texts in _in_batches(column, missing, corpus.texts):
                spoken = languages[corpus.languages.codes[texts]].tolist()
                account = _BatchAccount(
                    ledger, budget, column, labeler_id, texts, corpus.keys[texts], spoken, bars[-1]
                )
                batch = Batch(
                    labeler, corpus.texts[texts].tolist(), spoken, account if labeler.remote else None
                )
                accounts[batch] = account
        for batch, answers in stack.enter_context(closing(executor.run(list(accounts)))):
            account = accounts.pop(batch)
            if not batch.budget:
                account.settle(None, 0, 0, dict(enumerate(answers)))
            account.column.enter(
                account.texts, [account.answers.pop(at, INTERRUPTED) for at in range(len(batch.texts))]
            )
            account.column.asked += len(batch.texts)
            for waiting in (bar for bar in bars if not (bar.disable or bar.n)):
                waiting.unpause()  # time spent waiting its turn is no part of a labeler's rate


def _in_batches(column: VoteColumn, wanted: Indices, texts: np.ndarray) -> list[Indices]:
    """A model's batches hold texts of like length, and fewer of the long ones."""
    load = np.ones(len(wanted))
    if not column.labeler.remote and column.labeler.seconds_per_text >= TRIVIAL_SECONDS:
        lengths = np.fromiter(map(len, texts[wanted]), np.intp)
        order = np.argsort(lengths, kind="stable")
        wanted, load = wanted[order], np.clip(lengths[order] / _USUAL_CHARACTERS, 1, 25)
    batch_of_text = (np.cumsum(load) - load) // column.labeler.batch_size
    return np.split(wanted, np.flatnonzero(np.diff(batch_of_text)) + 1)
