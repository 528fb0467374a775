"""Every vote as two numbers: how positive it is, and how neutral."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentivote.sentiment import ALL_CLASSES, NEUTRAL, Codes, Floats
from sentivote.votes import Ballots, Voter

GRADES = 5  # of confidence, for each label

_LEAST_PROBABILITY = 1e-4  # services round to 0, and models differ only by noise below this
_FULL_LOG_ODDS = 6.0  # these count as a polarity of 1
_LABEL_SHARE_OF_GRADE = 0.4


@dataclass(frozen=True)
class Readings:
    """(voters, rows) arrays, 0 where there is no vote. Polarity runs from about -1 to 1."""

    polarity: Floats
    neutrality: Floats
    voted: Floats
    labels: Codes


@dataclass(frozen=True)
class Gauge:
    """What the votes mean of a voter whose scores have no known scale.

    `cuts` (3, GRADES - 1) part each label's confidences into grades, and `counts` (3 * GRADES, 3) has the
    estimated number of rows of each true label that got each label and grade.
    """

    cuts: Floats
    counts: Floats

    @property
    def chances(self) -> Floats:
        """How likely each true label is after each label and grade."""
        return np.asarray(self.counts / self.counts.sum(axis=1, keepdims=True))

    @property
    def likelihoods(self) -> Floats:
        """How likely each label and grade is, given each true label."""
        return np.asarray(self.counts / self.counts.sum(axis=0))


def needs_gauge(voter: Voter) -> bool:
    return voter.scale in ("confidence", "none")


def read(panel: Sequence[Ballots], gauges: Sequence[Gauge | None]) -> Readings:
    voted = np.array([ballots.voted for ballots in panel])
    pairs = np.array([_read(ballots, gauge) for ballots, gauge in zip(panel, gauges, strict=True)])
    polarity, neutrality = np.where(voted, pairs.swapaxes(0, 1), 0)
    return Readings(
        polarity, neutrality, voted.astype(float), np.array([ballots.labels for ballots in panel])
    )


def strength(ballots: Ballots) -> Floats:
    """A number that orders a voter's votes for one label by how sure they are; NaN if there is none."""
    if ballots.voter.scale == "confidence":
        return ballots.scores[:, 0]
    if ballots.voter.scale == "none":
        return np.full(len(ballots.labels), np.nan)
    return np.abs(_read(ballots, None)[0])


def grades(ballots: Ballots, cuts: Floats) -> np.ndarray:
    """Each vote's row in a gauge's `counts`. A vote without a confidence is of the middle grade."""
    labels, values = ballots.labels.clip(0).astype(np.intp), strength(ballots)
    # Twice the grade: a value equal to several cuts belongs halfway between them.
    doubled = np.full(len(labels), GRADES - 1, np.int8)
    for cut in cuts.T:
        at = cut[labels]
        doubled += values > at
        doubled -= values < at
    return labels * GRADES + doubled // 2


def _read(ballots: Ballots, gauge: Gauge | None) -> tuple[Floats, Floats]:
    if gauge:
        side = np.repeat(ALL_CLASSES, GRADES) - NEUTRAL
        negative, neutral, positive = gauge.chances.T
        polarity = _LABEL_SHARE_OF_GRADE * side + (1 - _LABEL_SHARE_OF_GRADE) * (positive - negative)
        cells = grades(ballots, gauge.cuts)
        return polarity[cells], _neutrality(neutral, negative + positive)[cells]
    if ballots.voter.scale == "polarity":
        return ballots.scores[:, 0], 1 - 2 * np.abs(ballots.scores[:, 0])
    merge = np.equal.outer(ALL_CLASSES, ballots.voter.score_classes).astype(float)
    bare = 0.1 + 0.7 * np.equal.outer(ALL_CLASSES, ballots.labels)  # for a vote that came without scores
    chances = merge @ ballots.scores.T
    negative, neutral, positive = np.where(np.isnan(chances), bare, chances) + _LEAST_PROBABILITY
    polarity = np.log(positive / negative) / _FULL_LOG_ODDS
    if NEUTRAL not in ballots.voter.score_classes:
        return polarity, np.zeros_like(polarity)
    # A service may say "mixed" while its scores are split between negative and positive.
    neutral = np.where(
        ballots.labels == NEUTRAL, np.maximum(neutral, np.maximum(negative, positive)), neutral
    )
    return polarity, _neutrality(neutral, negative + positive)


def _neutrality(neutral: Floats, polar: Floats) -> Floats:
    """Half the log odds of neutral, and 0 at those that are usual in reviews."""
    return np.log((neutral + _LEAST_PROBABILITY) / polar) / 2 + 0.5
