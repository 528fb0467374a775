"""How far each voter and the stars can be trusted, from how they vary together. No gold is needed.

A review has one hidden polarity, and each reading is `slope * polarity + offset + noise`: a factor model.
"""

from dataclasses import dataclass

import numpy as np

from sentivote.consensus.learned.readings import Readings
from sentivote.sentiment import ALL_CLASSES, Floats, star_polarity

USUAL_VARIANCE = 0.4  # of polarity among reviews

# Imagined rows, on which all voters are sound, join the real ones. They are all that a tiny file has to go
# by, and they keep a file of nothing but praise from making every voter look useless.
_IMAGINED_ROWS = 20.0
_IMAGINED_SHARE = 0.03
_IMAGINED_NOISE = 0.15
_USUAL_LOADING = 0.85
_PULL_ON_VOTERS, _PULL_ON_STARS = 0.02, 0.1  # where one voter and the stars disagree, the voter is blamed
_LEAST_NOISE = 0.02  # for the errors that all voters share, which their agreement cannot show
_UNLIKE_BELOW = 0.8
_SUSPECT_RATIOS = (0.3, 0.55)
_LEAST_INDEPENDENCE = 0.03
_ROUNDS = 100


@dataclass(frozen=True)
class Trust:
    """The factor model. Its arrays have an entry for each voter and, last, one for the stars."""

    slope: Floats
    offset: Floats
    noise: Floats
    loading: Floats  # correlation with the hidden polarity
    overlap: Floats  # of each pair's errors, from 0 to 1
    say: Floats  # in where the hidden polarity has its zero
    mean: float  # of the hidden polarity
    variance: float

    def testimony(self, readings: Readings) -> tuple[Floats, Floats]:
        """(voters, rows) each: the hidden polarity that a vote points to times its precision, and that."""
        slope, offset, noise = (values[:-1, None] for values in (self.slope, self.offset, self.noise))
        weights = voices(readings.voted, self.overlap[:-1, :-1]) * (slope / noise)
        return weights * (readings.polarity - offset), weights * slope


def voices(voted: Floats, overlap: Floats) -> Floats:
    """(voters, rows): 1 for an independent vote, a third for each of three copies, 0 for no vote."""
    return np.asarray(voted / np.maximum(overlap @ voted, 1))


def fit_trust(readings: Readings, stars: Floats) -> Trust:
    rated = ~np.isnan(stars)
    values = np.vstack([readings.polarity, np.where(rated, star_polarity(stars), 0)])
    voted = np.vstack([readings.voted, rated])
    together = voted @ voted.T
    means, spreads, correlation = _moments(values, voted, _IMAGINED_ROWS + _IMAGINED_SHARE * together)
    alike, independence = np.eye(len(values)), np.ones_like(together)
    alike[:-1, :-1], independence[:-1, :-1] = _likeness(readings), _independence(readings)
    # Copies agree whatever the truth, so their agreement proves nothing, and as witnesses they count once.
    independence = np.minimum(independence, 1 - alike)
    weights = together / (together + _IMAGINED_ROWS) * independence / alike.sum(axis=1)
    loading = _loadings(correlation, weights)
    unexplained = np.sqrt(1 - loading**2)
    shared = (correlation - np.outer(loading, loading)) / np.outer(unexplained, unexplained)
    overlap = np.maximum(alike, np.minimum(shared - 2 / np.sqrt(together + 1), 1))
    overlap[-1], overlap[:, -1] = alike[-1], alike[-1]
    noise = (spreads * unexplained) ** 2 + _LEAST_NOISE

    # The hidden polarity has no unit or zero of its own. It takes those of the most trusted voices.
    say = loading**2 * spreads / noise / overlap.sum(axis=1) * voted.sum(axis=1) / max(len(stars), 1) + 1e-9
    mean, spread = np.average(means, weights=say), max(np.average(loading * spreads, weights=say), 1e-3)
    slope = loading * spreads / spread
    return Trust(slope, means - slope * mean, noise, loading, overlap, say, float(mean), float(spread**2))


def _likeness(readings: Readings) -> Floats:
    """(voters, voters): 1 for copies, falling to 0 for voters that agree no more than sound ones do."""
    together = readings.voted @ readings.voted.T
    correlation = _moments(readings.polarity, readings.voted, np.full_like(together, 1e-6))[2]
    alike = (
        np.clip((correlation - _UNLIKE_BELOW) / (1 - _UNLIKE_BELOW), 0, 1) ** 3 * together / (together + 5)
    )
    np.fill_diagonal(alike, 1)
    return np.asarray(alike)


def _independence(readings: Readings) -> Floats:
    """(voters, voters): near 0 for a pair whose labels are far closer to each other than to two others'.

    Such voters are near-copies or else both excellent, and only the others can tell which.
    """
    together = readings.voted @ readings.voted.T
    if len(together) < 4:
        return np.ones_like(together)
    said = [(readings.labels == label).astype(float) for label in ALL_CLASSES]
    distance = (together - sum(rows @ rows.T for rows in said) + 1) / (together + 3)
    to_others = np.sort(distance, axis=1)[:, -2]
    ratio = distance / np.minimum.outer(to_others, to_others)
    return np.asarray(np.interp(ratio, _SUSPECT_RATIOS, (_LEAST_INDEPENDENCE, 1)))


def _moments(values: Floats, voted: Floats, imagined: Floats) -> tuple[Floats, Floats, Floats]:
    """Each voter's mean and standard deviation, and each pair's correlation on the rows that both have."""
    rows = voted @ voted.T + imagined
    means = values @ voted.T / rows
    variances = (values**2 @ voted.T + imagined * (USUAL_VARIANCE + _IMAGINED_NOISE)) / rows - means**2
    covariances = (values @ values.T + imagined * USUAL_VARIANCE) / rows - means * means.T
    return np.diag(means), np.sqrt(np.diag(variances)), covariances / np.sqrt(variances * variances.T)


def _loadings(correlation: Floats, weights: Floats) -> Floats:
    """Those whose products best match the correlations of different voters; 0 for a voter at chance."""
    pull = np.append(np.full(len(weights) - 1, _PULL_ON_VOTERS), _PULL_ON_STARS)
    loading = np.full(len(weights), _USUAL_LOADING)
    for _ in range(_ROUNDS):
        best = ((weights * correlation) @ loading + pull * _USUAL_LOADING) / (weights @ loading**2 + pull)
        loading = (loading + best.clip(0, 0.985)) / 2
    return loading
