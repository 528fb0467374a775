"""The answers so far, a column for each labeler, and what the missing ones would cost."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from sentivote.consensus.labels import new_consensus
from sentivote.engine.corpus import Corpus
from sentivote.engine.inputs import Panel
from sentivote.keys import draw
from sentivote.labelers.base import Labeler
from sentivote.planning.problem import GiveUp, Indices, Predict, Problem
from sentivote.sentiment import NO_LABEL, UNKNOWN_LANGUAGE, Codes, Floats, Mask
from sentivote.settings import Settings
from sentivote.store.ledger import CUT, UNRECORDED, AskedAs, Ledger
from sentivote.votes import ABSTAINED, FAILED, NOT_ASKED, Abstention, Answer, Ballots, Evidence, Failure, Vote

OTHER_LANGUAGE = "does not know the language"


class VoteColumn:
    """One labeler's answer for each distinct text, and the note on it."""

    def __init__(self, labeler: Labeler, corpus: Corpus, ledger: Ledger, language_given: bool) -> None:
        self.labeler, self.name, self._texts = labeler, labeler.voter.name, corpus.texts
        self.asked = 0
        self._language_given, labeler_id = language_given, ledger.labeler_id(labeler.fingerprint)
        # A text that is read better today is not bought again. A free labeler gets to see it as it is.
        keys = (
            ledger.filed_under(labeler_id, corpus.keys, corpus.former_keys) if labeler.remote else corpus.keys
        )
        stored, notes = ledger.ballots(labeler_id, labeler.voter, keys)
        # An earlier failure is asked again if this run wants the vote.
        again = stored.labels == FAILED
        if labeler.remote:
            again |= self._outdated(ledger.asked_as(labeler_id, keys), stored.labels, corpus.languages)
        stored.labels[again], stored.scores[again], notes[again] = NOT_ASKED, np.nan, None
        known = np.array([labeler.knows(language) for language in corpus.languages.categories], bool)
        foreign = ~known[corpus.languages.codes]
        stored.labels[foreign], stored.scores[foreign], notes[foreign] = ABSTAINED, np.nan, OTHER_LANGUAGE
        self._stored, self.notes = stored, notes

    def asked_as(self, language: str) -> AskedAs:
        if not self.labeler.remote:
            return UNRECORDED
        return AskedAs(language, self._language_given, self.labeler.refusal_settings)

    def _outdated(self, then: pd.DataFrame, answers: Codes, languages: pd.Categorical) -> Mask:
        """Answers that came of a setting that the user has changed since.

        A language that is merely detected otherwise today is no reason to pay again.
        """
        labeler, now = self.labeler, pd.Series(languages.astype("str"), then.index)
        sent = {
            one: labeler.language_sent(one) for one in {*languages.categories, *then["language"].dropna()}
        }
        told = then["language"].map(sent).fillna("")
        by_setting = (then["language_given"] == 1) | self._language_given
        other_language = by_setting & (told != "") & (told != now.map(sent)) & (now != UNKNOWN_LANGUAGE)
        refused = (answers == ABSTAINED) & (then["refusal_settings"].fillna("") != labeler.refusal_settings)
        return np.asarray(other_language | refused)

    @cached_property
    def units(self) -> np.ndarray:
        """The most that each text is billed; none for a text in a language that it does not know."""
        units = np.zeros(len(self._texts), np.int64)
        if self.labeler.remote:
            known = self.notes != OTHER_LANGUAGE
            units[known] = [self.labeler.units(text) for text in self._texts[known]]
        return units

    def unasked(self, texts: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.asarray(self._stored.labels[texts] == NOT_ASKED)

    def ballots(self, texts: np.ndarray) -> Ballots:
        """Its answers, labelled by today's thresholds."""
        ballots = self._stored.take(texts)
        labels, voted = ballots.labels.copy(), ballots.voted
        if voted.any():
            labels[voted] = self.labeler.relabel(labels[voted], ballots.scores[voted])
        return replace(ballots, labels=labels)

    def enter(self, texts: np.ndarray, answers: Sequence[Answer]) -> None:
        voted = np.array([isinstance(answer, Vote) for answer in answers], bool)
        votes = [answer for answer in answers if isinstance(answer, Vote)]
        others = [answer for answer in answers if not isinstance(answer, Vote)]
        if votes:
            self._stored.labels[texts[voted]] = [vote.label for vote in votes]
            self._stored.scores[texts[voted]] = [vote.scores for vote in votes]
            self.notes[texts[voted]] = [CUT if vote.cut else None for vote in votes]
        self._stored.labels[texts[~voted]] = [
            ABSTAINED if isinstance(one, Abstention) else FAILED for one in others
        ]
        self.notes[texts[~voted]] = [answer.reason for answer in others]

    def reasons(self, answer: int, texts: np.ndarray | slice = slice(None)) -> Counter[str]:
        """How often each reason was given for ABSTAINED or FAILED."""
        return Counter(self.notes[texts][self._stored.labels[texts] == answer])


class VoteTable:
    """What the ledger holds about staged reviews. Its rows are their corpus's cases."""

    def __init__(self, staged: pd.DataFrame, panel: Panel, settings: Settings, ledger: Ledger) -> None:
        self.corpus = corpus = Corpus.of(ledger.with_corrections(staged))
        self.columns = [
            VoteColumn(labeler, corpus, ledger, bool(settings.language)) for labeler in panel.values()
        ]
        self.askable = np.ones(len(corpus.keys), bool)
        self.money_left: Callable[[], float] = lambda: np.inf
        # Corrections steer no plan, so `label` after `review import` gives the import's labels.
        self.gold = corpus.gold_of_case(staged["_gold"])
        if new_consensus(settings).needs_gold and not (self.gold >= 0).any():
            self.gold = corpus.gold_of_case(corpus.table["_gold"])
        self._stars = corpus.table["_stars"].to_numpy(np.float64)[corpus.row_of_case]

    def problem(self, settings: Settings) -> Problem:
        corpus, method, gold_rows = self.corpus, new_consensus(settings), np.flatnonzero(self.gold >= 0)

        def fit(sample: Evidence) -> Predict:
            gold = self.evidence(gold_rows) if len(gold_rows) else None
            return new_consensus(settings).fit(sample, gold).predict_proba

        draws = draw(corpus.keys.tolist(), settings.seed, "pilot")[corpus.text_of_case]
        return Problem(
            order=np.argsort(draws, kind="stable"),
            weights=corpus.rows_per_case.astype(np.float64),
            usd=[one.labeler.usd_per_unit * one.units.sum() / max(len(one.units), 1) for one in self.columns],
            seconds=[one.labeler.seconds_per_text for one in self.columns],
            fit=fit,
            is_final=method.is_final if method.stops_exactly else None,
            ask_all=settings.ask_all,
            tolerance=settings.tolerance,
            gold_rows=gold_rows if method.uses_gold else gold_rows[:0],
        )

    def evidence(self, rows: Indices) -> Evidence:
        texts = self.corpus.text_of_case[rows]
        ballots = tuple(column.ballots(texts) for column in self.columns)
        read = {"texts": self.corpus.texts[texts], "languages": self.corpus.languages[texts]}
        return Evidence.of(ballots, self._stars[rows], gold=self.gold[rows], **read)

    def evidence_by_row(self) -> Evidence:
        """For every row of the corpus's table."""
        corpus = self.corpus
        ballots = tuple(
            Ballots(one.voter, corpus.by_row(one.labels, NOT_ASKED), corpus.by_row(one.scores, np.nan))
            for one in (column.ballots(corpus.text_of_case) for column in self.columns)
        )
        gold = np.where(corpus.case_of_row >= 0, corpus.table["_gold"], NO_LABEL).astype(np.int8)
        texts = corpus.by_row(corpus.texts[corpus.text_of_case], "")
        stars = corpus.table["_stars"].to_numpy(np.float64)
        return Evidence(ballots, stars, gold, texts, languages=pd.Categorical(corpus.table["_language"]))

    def missing(self, rows: Indices, voters: Sequence[int]) -> dict[VoteColumn, Indices]:
        """The texts of these rows that each voter may still be asked about, in the order of their keys."""
        texts = np.unique(self.corpus.text_of_case[rows])
        texts = texts[self.askable[texts]]
        missing = {self.columns[voter]: texts[self.columns[voter].unasked(texts)] for voter in voters}
        return {column: texts for column, texts in missing.items() if len(texts)}

    def prices(self, rows: Indices, voters: Sequence[int]) -> Floats:
        prices = np.zeros(len(rows))
        if paid := [self.columns[voter] for voter in voters if self.columns[voter].labeler.usd_per_unit]:
            texts, first = np.unique(self.corpus.text_of_case[rows], return_index=True)
            for column in paid:
                wanted = column.unasked(texts) & self.askable[texts]
                prices[first] += column.labeler.usd_per_unit * column.units[texts] * wanted
        return prices

    def give_up(self, step: GiveUp) -> None:
        for column, texts in self.missing(step.rows, step.voters).items():
            column.enter(
                texts, [Failure(step.reason or column.reasons(FAILED).most_common(1)[0][0])] * len(texts)
            )
