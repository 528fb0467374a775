"""One labeler's place in a run: its answer for each distinct text, and what the rest would cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sentivote.jobs.corpus import Corpus
from sentivote.labelers.base import Labeler, Service
from sentivote.store.ledger import CUT, Ledger
from sentivote.votes import ABSTAINED, FAILED, NOT_ASKED, Abstention, Answer, Ballots, Vote

OTHER_LANGUAGE = "does not know the language"


class Seat:
    def __init__(self, labeler: Labeler, corpus: Corpus, ledger: Ledger) -> None:
        self.labeler = labeler
        self.name = labeler.voter.name
        self.asked = 0
        stored, notes = ledger.ballots(ledger.labeler_id(labeler.fingerprint), labeler.voter, corpus.keys)
        # An earlier failure is asked again if this run wants the vote.
        stored.labels[stored.labels == FAILED] = NOT_ASKED
        known = np.array([labeler.knows(language) for language in corpus.languages.categories], bool)
        foreign = ~known[corpus.languages.codes]
        stored.labels[foreign], stored.scores[foreign], notes[foreign] = ABSTAINED, np.nan, OTHER_LANGUAGE
        self._stored, self._notes = stored, notes

        self.units = np.zeros(len(corpus.keys), np.int64)
        self.usd_per_unit = 0.0
        if isinstance(labeler, Service):
            self.units[~foreign] = [labeler.units(text) for text in corpus.texts[~foreign]]
            self.usd_per_unit = labeler.usd_per_unit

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
            self._notes[texts[voted]] = [CUT if vote.cut else None for vote in votes]
        self._stored.labels[texts[~voted]] = [
            ABSTAINED if isinstance(one, Abstention) else FAILED for one in others
        ]
        self._notes[texts[~voted]] = [answer.reason for answer in others]

    def reasons(self, answer: int, texts: np.ndarray | slice = slice(None)) -> Counter[str]:
        """How often each reason was given for ABSTAINED or FAILED."""
        return Counter(self._notes[texts][self._stored.labels[texts] == answer])

    @property
    def texts_cut(self) -> int:
        return int((self._notes == CUT).sum())
