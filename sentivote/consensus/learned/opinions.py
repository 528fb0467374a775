"""A vote's scores as two log odds: positive against negative, and neutral against the middle of those."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from sentivote.sentiment import ALL_CLASSES, NEGATIVE, NEUTRAL, POSITIVE, Floats
from sentivote.votes import Ballots, Voter

_LEAST_PROBABILITY = 1e-3  # services round to 0, and models differ only by noise below this
_OWN_KINDS = ("encoder", "mdeberta", "llm")  # any other voter is read as others of its scale are
_QUANTILES = np.linspace(0.025, 0.975, 20)
_LOG_ODDS_OF_CONFIDENCE = (1.5, 3.0)  # of a voter's least and most confident vote


@dataclass(frozen=True)
class Calibration:
    """Turns a kind of voter's scores into log odds. Each list has a gain for each feature, then a shift.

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
    """(3, rows) log odds; 0 where there is no vote."""
    polarity, neutralities = _features(ballots, quantiles)

    def line(features: list[Floats], numbers: list[float]) -> Floats:
        *gains, shift = numbers
        return sum(map(np.multiply, gains, features), np.full(len(polarity), float(shift)))

    parts = [
        line([polarity], calibration.polarity),
        line(neutralities, calibration.mixed),
        line(neutralities, calibration.no_opinion),
    ]
    return np.where(ballots.voted, parts, 0)


def _features(ballots: Ballots, quantiles: Floats) -> tuple[Floats, list[Floats]]:
    """One feature for polarity, and one for each way that the voter has of saying neutral."""
    voter = ballots.voter
    if voter.scale == "polarity":
        return ballots.scores[:, 0], []
    if voter.scale == "confidence":
        odds = np.interp(_rank(ballots, quantiles), (0, 1), _LOG_ODDS_OF_CONFIDENCE)
        neutrality = odds * np.where(ballots.labels == NEUTRAL, 1, -0.5)
        return odds * (ballots.labels - NEUTRAL), [neutrality] if NEUTRAL in voter.classes else []
    scores = np.ascontiguousarray(ballots.scores.T) + _LEAST_PROBABILITY
    classes = np.array(voter.score_classes)
    negative, positive = (scores[classes == side].sum(axis=0) for side in (NEGATIVE, POSITIVE))
    return np.log(positive / negative), list(np.log(scores[classes == NEUTRAL] / (negative + positive)))


def _rank(ballots: Ballots, quantiles: Floats) -> Floats:
    """From 0 to 1, among the voter's votes for the same label; a half for a vote without a confidence."""
    ranks, values = np.full(len(ballots.labels), 0.5), ballots.scores[:, 0]
    for label, cuts in zip(ALL_CLASSES, quantiles, strict=True):
        rows = (ballots.labels == label) & np.isfinite(values)
        below, not_above = (cuts.searchsorted(values[rows], side) for side in ("left", "right"))
        ranks[rows] = (below + not_above) / (2 * len(cuts))
    return ranks
