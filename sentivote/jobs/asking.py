"""Puts a corpus and a panel to the planner. `label`, `retry`, `schedule` and `quote` come through here."""

import numpy as np

from sentivote.consensus.majority import majority_is_final
from sentivote.jobs.poll import KnownVotes
from sentivote.jobs.settling import MAJORITY, fit_on
from sentivote.keys import draw
from sentivote.planning.plan import carry_out
from sentivote.planning.problem import Outcome, Poll, Predict, Problem, affordable
from sentivote.settings import Settings
from sentivote.votes import Evidence


def problem_of(known: KnownVotes, settings: Settings) -> Problem:
    corpus = known.corpus
    gold_rows = np.flatnonzero(known.gold >= 0)

    def fit(sample: Evidence) -> Predict:
        return fit_on(sample, known.evidence(gold_rows), settings).predict_proba

    return Problem(
        order=np.argsort(
            draw(corpus.keys.tolist(), settings.seed, "pilot")[corpus.text_of_case], kind="stable"
        ),
        weights=corpus.rows_per_case.astype(np.float64),
        usd=[seat.usd_per_unit * seat.units.sum() / max(len(seat.units), 1) for seat in known.seats],
        seconds=[seat.labeler.seconds_per_text for seat in known.seats],
        fit=fit,
        settled=majority_is_final if settings.consensus == MAJORITY else None,
        ask_all=settings.ask_all,
        tolerance=settings.tolerance,
    )


def gather_votes(known: KnownVotes, poll: Poll, settings: Settings) -> Outcome:
    problem = problem_of(known, settings)
    if settings.consensus != MAJORITY:
        # A person's label teaches most beside every vote.
        gold_rows, voters = np.flatnonzero(known.gold >= 0), problem.cheapest_first
        poll.ask(gold_rows[affordable(poll, gold_rows, voters, poll.money_left() / 2)], voters)
    return carry_out(problem, poll)
