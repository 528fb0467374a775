"""Learns what labels and confidences mean, by Dawid and Skene's method over label and grade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from sentivote.consensus.learned.readings import GRADES, Gauge, grades, needs_gauge, read, strength
from sentivote.consensus.learned.trust import fit_trust, voices
from sentivote.sentiment import ALL_CLASSES, NEUTRAL, Floats, star_labels, star_polarity
from sentivote.votes import Ballots, Evidence, Voter

_ROUNDS = 25
_PRIOR_VOTES = 1.0  # in each cell
_PRIOR_SHARE = 0.01  # of a cell's votes, so that the prior still settles what no number of rows can
_ACCURACY_BY_GRADE = np.linspace(0.7, 0.9, GRADES)
_TOLERATED_MISFIT = 0.003  # in nats for each pair of votes
_PAIRS_TO_PROVE_A_FIT = 300
_CELL_LABELS = np.repeat(ALL_CLASSES, GRADES)
_STARS = Voter("stars", "stars", "confidence", ("distance from 3",))


@dataclass(frozen=True)
class Tables:
    """A gauge for each voter and, last, for the stars; the `overlap` of their errors; each class's share.

    The tables' own probabilities are the best possible if voters err independently, and far too sure if they
    are misled by the same reviews, as models are. `credit`, from 0 to 1, says how well the former holds.
    """

    gauges: list[Gauge]
    overlap: Floats
    shares: Floats
    credit: float = 0.0

    def probabilities(self, evidence: Evidence) -> Floats:
        """(3, rows)"""
        return _beliefs(self, _cast(_with_stars(evidence), self), len(evidence))


@dataclass(frozen=True)
class _Cast:
    """One voter's votes: their rows, their cells of its gauge, and how much each counts."""

    rows: np.ndarray
    cells: np.ndarray
    voice: Floats


def fit_tables(sample: Evidence) -> Tables:
    panel = _with_stars(sample)
    guesses = [Gauge(_cuts(ballots), _first_guess(ballots.voter, sample.classes)) for ballots in panel]
    overlap = fit_trust(read(sample.ballots, guesses[:-1]), sample.stars).overlap
    even = np.isin(ALL_CLASSES, sample.classes) + 1e-12
    tables = Tables(guesses, overlap, even / even.sum())
    votes = _cast(panel, tables)
    priors = [
        guess.counts
        + guess.chances * _PRIOR_SHARE * np.bincount(cast.cells, minlength=len(_CELL_LABELS))[:, None]
        for guess, cast in zip(guesses, votes, strict=True)
    ]
    for _ in range(_ROUNDS):
        beliefs = _beliefs(tables, votes, len(sample))
        gauges = [
            Gauge(guess.cuts, prior + _tally(cast, beliefs))
            for guess, prior, cast in zip(guesses, priors, votes, strict=True)
        ]
        counts = beliefs.sum(axis=1) + even * GRADES * _PRIOR_VOTES
        tables = Tables(gauges, overlap, counts / counts.sum())
    all_gauged = all(needs_gauge(ballots.voter) for ballots in sample.ballots)
    return replace(tables, credit=_credit(tables, votes)) if all_gauged else tables


def _with_stars(evidence: Evidence) -> list[Ballots]:
    stars = Ballots(_STARS, star_labels(evidence.stars), np.abs(star_polarity(evidence.stars))[:, None])
    return [*evidence.ballots, stars]


def _cuts(ballots: Ballots) -> Floats:
    values = strength(ballots)
    by_label = [values[(ballots.labels == label) & np.isfinite(values)] for label in ALL_CLASSES]
    shares = np.arange(1, GRADES) / GRADES
    return np.array([np.quantile(some if len(some) else [0.0], shares, method="lower") for some in by_label])


def _first_guess(voter: Voter, classes: tuple[int, ...]) -> Floats:
    """Counts for a voter that is better than chance, and the more so the surer it is."""
    accuracy = np.tile(_ACCURACY_BY_GRADE, len(ALL_CLASSES))[:, None]
    chances = np.where(_CELL_LABELS[:, None] == ALL_CLASSES, accuracy, (1 - accuracy) / (len(classes) - 1))
    if NEUTRAL not in voter.classes:  # then its not saying neutral is no evidence against neutral
        chances[:, NEUTRAL] = 0.4
    possible = np.outer(np.isin(_CELL_LABELS, voter.classes), np.isin(ALL_CLASSES, classes))
    return np.asarray(chances * np.where(possible, _PRIOR_VOTES, 1e-9))


def _cast(panel: Sequence[Ballots], tables: Tables) -> list[_Cast]:
    all_voices = voices(np.array([ballots.voted for ballots in panel], float), tables.overlap)
    return [
        _Cast(rows := np.flatnonzero(voice), grades(ballots.take(rows), gauge.cuts), voice[rows])
        for ballots, gauge, voice in zip(panel, tables.gauges, all_voices, strict=True)
    ]


def _beliefs(tables: Tables, votes: Sequence[_Cast], rows: int) -> Floats:
    beliefs = np.repeat(np.log(tables.shares)[:, None], rows, axis=1)
    for gauge, cast in zip(tables.gauges, votes, strict=True):
        for belief, likelihoods in zip(beliefs, np.log(gauge.likelihoods.T), strict=True):
            belief[cast.rows] += likelihoods[cast.cells] * cast.voice
    beliefs = np.exp(beliefs - beliefs.max(axis=0))
    return np.asarray(beliefs / beliefs.sum(axis=0))


def _tally(cast: _Cast, beliefs: Floats) -> Floats:
    return np.column_stack(
        [np.bincount(cast.cells, belief[cast.rows], len(_CELL_LABELS)) for belief in beliefs]
    )


def _credit(tables: Tables, votes: Sequence[_Cast]) -> float:
    """Compares how each pair votes together with what the tables expect. Few rows prove no fit."""
    size, excess, freedom, rows = len(_CELL_LABELS), 0.0, 0.0, 1e-9
    for a, b in combinations(range(len(votes)), 2):
        _, in_a, in_b = np.intersect1d(votes[a].rows, votes[b].rows, assume_unique=True, return_indices=True)
        if not len(in_a) or tables.overlap[a, b] > 0.5:
            continue
        seen = np.bincount(votes[a].cells[in_a] * size + votes[b].cells[in_b], minlength=size**2).reshape(
            size, size
        )
        expected = (tables.gauges[a].likelihoods * tables.shares) @ tables.gauges[b].likelihoods.T
        expected *= np.outer(seen.any(axis=1), seen.any(axis=0))
        some = seen > 0
        cells = (seen.any(axis=1).sum() - 1) * (seen.any(axis=0).sum() - 1)
        excess += seen[some] @ np.log(seen[some] / (expected[some] / expected.sum() * len(in_a))) - cells / 2
        freedom, rows = freedom + cells, rows + len(in_a)
    misfit = max(excess - np.sqrt(freedom / 2), 0) / rows
    return float(rows / (rows + _PAIRS_TO_PROVE_A_FIT) / (1 + (misfit / _TOLERATED_MISFIT) ** 2))
