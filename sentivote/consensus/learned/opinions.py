"""A vote's scores as log odds: of positive against negative, of mixed feelings, and of no opinion."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from sentivote.sentiment import ALL_CLASSES, NEUTRAL, Floats
from sentivote.votes import NO_OPINION, Ballots, Voter

_LEAST_PROBABILITY = 1e-3  # services round to 0, and models differ only by noise below this
_OWN_KINDS = ("encoder", "mdeberta", "llm")  # any other voter is read as others of its scale are
_QUANTILES = np.linspace(0.025, 0.975, 20)
_LOG_ODDS_OF_CONFIDENCE = (1.5, 3.0)  # of a voter's least and most confident vote


@dataclass(frozen=True)
class Calibration:
    """Turns a kind of voter's scores into log odds. Each list is a gain and a shift.

    `loading` is how closely such a voter usually follows a review's polarity, as a correlation.
    `prior_per_row` is how firmly the usual shares of the labels are held against what such a voter says.
    """

    loading: float
    prior_per_row: float
    polarity: list[float]
    mixed: list[float]
    no_opinion: list[float]


Calibrations = dict[str, Calibration]


@cache
def shipped_calibrations() -> Calibrations:
    stored = json.loads(files(__package__).joinpath("calibration.json").read_bytes())
    return {kind: Calibration(**numbers) for kind, numbers in stored.items()}


def calibration_key(voter: Voter) -> str | None:
    """None for a voter that may be of any quality, and so is judged by its record alone."""
    key = voter.kind if voter.scale == "probability" and voter.kind in _OWN_KINDS else voter.scale
    return None if key in ("llm", "none") else key


def confidence_quantiles(ballots: Ballots) -> Floats:
    """(3, quantiles) of a voter's confidences in each label, which may be on any scale."""
    if ballots.voter.scale != "confidence":
        return np.empty((len(ALL_CLASSES), 0))
    values = ballots.scores[:, 0]
    by_label = [values[(ballots.labels == label) & np.isfinite(values)] for label in ALL_CLASSES]
    return np.array(
        [np.quantile(some if len(some) else [0], _QUANTILES, method="lower") for some in by_label]
    )


def opinion(ballots: Ballots, calibration: Calibration, quantiles: Floats) -> Floats:
    """(3, rows) log odds; 0 without a vote or scores. A voter with no neutral class says nothing of it."""
    gains, shifts = np.array([calibration.polarity, calibration.mixed, calibration.no_opinion]).T[..., None]
    odds = gains * _features(ballots, quantiles) + shifts
    odds[1:] *= NEUTRAL in ballots.voter.classes
    return np.where(ballots.voted & ~np.isnan(odds), odds, 0)


def _features(ballots: Ballots, quantiles: Floats) -> Floats:
    """(3, rows) uncalibrated log odds. Most voters have one way to say neutral, which stands for both."""
    voter, says_neutral = ballots.voter, ballots.labels == NEUTRAL
    if voter.scale == "polarity":
        return np.outer([1, 0, 0], ballots.scores[:, 0])
    if voter.scale == "confidence":
        neutrality = np.where(says_neutral, 1, -0.5)
        odds = np.interp(_rank(ballots, quantiles), (0, 1), _LOG_ODDS_OF_CONFIDENCE)
        return np.asarray(odds * [ballots.labels - NEUTRAL, neutrality, neutrality])
    merge = np.equal.outer(ALL_CLASSES, voter.score_classes).astype(float)
    negative, mixed, positive = merge @ ballots.scores.T + _LEAST_PROBABILITY
    if NO_OPINION in voter.score_names:
        no_opinion = ballots.scores[:, voter.score_names.index(NO_OPINION)] + _LEAST_PROBABILITY
        mixed = mixed - no_opinion + _LEAST_PROBABILITY
    else:  # a service may say "mixed" while its scores are split between negative and positive
        mixed = no_opinion = np.maximum(mixed, says_neutral * np.maximum(negative, positive))
    return np.log([positive / negative, mixed / (negative + positive), no_opinion / (negative + positive)])


def _rank(ballots: Ballots, quantiles: Floats) -> Floats:
    """From 0 to 1, among the voter's votes for the same label; a half for a vote without a confidence."""
    ranks, values = np.full(len(ballots.labels), 0.5), ballots.scores[:, 0]
    for label, cuts in zip(ALL_CLASSES, quantiles, strict=True):
        rows = (ballots.labels == label) & np.isfinite(values)
        below, not_above = (cuts.searchsorted(values[rows], side) for side in ("left", "right"))
        ranks[rows] = (below + not_above) / (2 * len(cuts))
    return ranks
