"""What each star means in this shop: the polarity that its texts have, and how much that varies."""

from dataclasses import dataclass

import numpy as np

from sentivote.consensus.learned.readings import Readings
from sentivote.consensus.learned.trust import Trust
from sentivote.sentiment import Floats, star_polarity

STAR_LEVELS = np.arange(1.0, 6.0)

_PRIOR_ROWS = 15.0
_VARIANCE_RATIOS = (0.5, 3.0)
_UNSEEN_VARIANCE = 0.2  # the line is a guess at a star that the sample lacks


@dataclass(frozen=True)
class StarMeaning:
    """The hidden polarity's mean and variance at each of STAR_LEVELS."""

    means: Floats
    variances: Floats


def fit_stars(trust: Trust, readings: Readings, stars: Floats) -> StarMeaning:
    """Starts from the factor model's straight line, and bends it as far as the texts give cause."""
    slope, offset, noise = trust.slope[-1], trust.offset[-1], trust.noise[-1]
    variance = 1 / (1 / trust.variance + slope**2 / noise)
    line = variance * (trust.mean / trust.variance + slope / noise * (star_polarity(STAR_LEVELS) - offset))

    pointed, precision = (of_votes.sum(axis=0) for of_votes in trust.testimony(readings))
    polarity, doubt = pointed / (precision + 1e-9), 1 / (precision + 1e-9)
    nearness = np.nan_to_num(np.maximum(1 - np.abs(stars - STAR_LEVELS[:, None]), 0))
    telling = variance / (variance + doubt)  # 1 if the votes leave no doubt, 0 if they say nothing

    def level_means(values: Floats, weights: Floats, prior: Floats) -> Floats:
        weights = nearness * weights * trust.loading[-1] ** 2
        return np.asarray(
            ((weights * values).sum(axis=1) + _PRIOR_ROWS * prior) / (weights.sum(axis=1) + _PRIOR_ROWS)
        )

    means = np.maximum.accumulate(level_means(polarity, telling, line))
    variances = level_means((polarity - means[:, None]) ** 2 - doubt, telling**2, variance)
    unseen = _UNSEEN_VARIANCE / (1 + nearness.sum(axis=1))
    return StarMeaning(means, variance * np.clip(variances / variance, *_VARIANCE_RATIOS) + unseen)
