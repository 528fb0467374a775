"""Asks for what the ledger lacks, and commits each batch as it arrives."""

from collections.abc import Sequence
from contextlib import ExitStack, closing

import numpy as np
from tqdm import tqdm

from sentivote.jobs.batches import Batch, BatchTill, Dispatch
from sentivote.jobs.corpus import Corpus
from sentivote.jobs.panel import Panel
from sentivote.jobs.seat import Seat
from sentivote.labelers.base import Service
from sentivote.planning.problem import TRIVIAL_SECONDS, Indices
from sentivote.progress import progress_bar
from sentivote.sentiment import NO_LABEL, Floats
from sentivote.store.ledger import Ledger
from sentivote.store.spending import Purse
from sentivote.votes import FAILED, NOT_ASKED, Ballots, Evidence, Failure

_USUAL_CHARACTERS = 80


class KnownVotes:
    """What the ledger holds about a corpus. Its rows are the corpus's cases."""

    def __init__(self, corpus: Corpus, panel: Panel, ledger: Ledger) -> None:
        self.corpus = corpus
        self.seats = [Seat(labeler, corpus, ledger) for labeler in panel.values()]
        self.askable = np.ones(len(corpus.keys), bool)
        self.gold = corpus.gold_of_case
        self._stars = corpus.table["_stars"].to_numpy(np.float64)[corpus.row_of_case]

    def evidence(self, rows: Indices) -> Evidence:
        texts = self.corpus.text_of_case[rows]
        ballots = tuple(seat.ballots(texts) for seat in self.seats)
        return Evidence(ballots, self._stars[rows], self.gold[rows], self.corpus.texts[texts])

    def evidence_by_row(self) -> Evidence:
        """For every row of the corpus's table."""
        corpus = self.corpus
        cases = self.evidence(np.arange(len(corpus.row_of_case)))
        ballots = tuple(
            Ballots(one.voter, corpus.by_row(one.labels, NOT_ASKED), corpus.by_row(one.scores, np.nan))
            for one in cases.ballots
        )
        assert cases.texts is not None
        gold = np.where(corpus.case_of_row >= 0, corpus.table["_gold"], NO_LABEL).astype(np.int8)
        return Evidence(
            ballots, corpus.table["_stars"].to_numpy(np.float64), gold, corpus.by_row(cases.texts, "")
        )

    def missing(self, rows: Indices, seat: Seat) -> Indices:
        """The texts of these rows that `seat` may still be asked about, in the order of their keys."""
        texts = np.unique(self.corpus.text_of_case[rows])
        return texts[seat.unasked(texts) & self.askable[texts]]

    def prices(self, rows: Indices, voters: Sequence[int]) -> Floats:
        prices = np.zeros(len(rows))
        if paid := [self.seats[voter] for voter in voters if self.seats[voter].usd_per_unit]:
            texts, first = np.unique(self.corpus.text_of_case[rows], return_index=True)
            for seat in paid:
                prices[first] += (
                    seat.usd_per_unit * seat.units[texts] * (seat.unasked(texts) & self.askable[texts])
                )
        return prices

    def owe(self, rows: Indices, voters: Sequence[int], reason: str | None = None) -> None:
        for seat in (self.seats[voter] for voter in voters):
            texts = self.missing(rows, seat)
            seat.enter(texts, [Failure(reason or seat.reasons(FAILED).most_common(1)[0][0])] * len(texts))


class LivePoll:
    """The planner's way to the labelers."""

    def __init__(self, known: KnownVotes, ledger: Ledger, purse: Purse, dispatch: Dispatch) -> None:
        self._known, self._ledger, self._purse, self._dispatch = known, ledger, purse, dispatch
        self.evidence, self.prices, self.owe, self.money_left = (
            known.evidence,
            known.prices,
            known.owe,
            purse.left,
        )
        self._ids = {
            seat: ledger.enrol(
                seat.labeler.fingerprint, seat.name, isinstance(seat.labeler, Service), seat.labeler.simulated
            )
            for seat in known.seats
        }

    def spent_on(self, seat: Seat) -> float:
        return self._purse.spent(self._ids[seat])

    def ask(self, rows: Indices, voters: Sequence[int]) -> None:
        missing = {
            seat: self._known.missing(rows, seat) for seat in (self._known.seats[voter] for voter in voters)
        }
        missing = {seat: texts for seat, texts in missing.items() if len(texts)}
        with ExitStack() as stack:
            bars = {
                seat: stack.enter_context(progress_bar(seat.name[:32], len(texts)))
                for seat, texts in missing.items()
            }
            places = {
                self._batch(seat, part, bars[seat]): (seat, part)
                for seat, texts in missing.items()
                for part in self._in_batches(seat, texts)
            }
            for batch, answers in stack.enter_context(closing(self._dispatch(list(places)))):
                seat, texts = places[batch]
                if batch.till is None:
                    keys = self._known.corpus.keys[texts].tolist()
                    self._ledger.record(self._ids[seat], zip(keys, answers, strict=True))
                    bars[seat].update(len(texts))
                seat.enter(texts, answers)
                seat.asked += len(texts)
                for waiting in (bar for bar in bars.values() if not bar.n):
                    waiting.unpause()  # time spent waiting its turn is no part of a labeler's rate

    def _in_batches(self, seat: Seat, texts: Indices) -> list[Indices]:
        """A model's batches hold texts of like length, and fewer of the long ones."""
        load = np.ones(len(texts))
        if not isinstance(seat.labeler, Service) and seat.labeler.seconds_per_text >= TRIVIAL_SECONDS:
            lengths = np.fromiter(map(len, self._known.corpus.texts[texts]), np.intp)
            order = np.argsort(lengths, kind="stable")
            texts, load = texts[order], np.clip(lengths[order] / _USUAL_CHARACTERS, 1, 25)
        batch_of_text = (np.cumsum(load) - load) // seat.labeler.batch_size
        return np.split(texts, np.flatnonzero(np.diff(batch_of_text)) + 1)

    def _batch(self, seat: Seat, texts: Indices, bar: tqdm) -> Batch:
        corpus, till = self._known.corpus, None
        if isinstance(seat.labeler, Service):
            till = BatchTill(self._purse, self._ids[seat], corpus.keys[texts].tolist(), bar.update)
        # Through the codes, so that a million texts share one "en".
        languages = corpus.languages.categories.to_numpy(object)[corpus.languages.codes[texts]]
        return Batch(seat.labeler, corpus.texts[texts].tolist(), languages.tolist(), till)
