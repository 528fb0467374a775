"""From readings, stars and trust to probabilities."""

import numpy as np

from sentivote.consensus.learned.priors import Terms
from sentivote.consensus.learned.readings import Readings
from sentivote.consensus.learned.stars import STAR_LEVELS, StarMeaning
from sentivote.consensus.learned.trust import USUAL_VARIANCE, Trust, voices
from sentivote.sentiment import ALL_CLASSES, Floats, star_labels

_STRENGTHS_SEEN = (0.4, 0.7)  # the priors were fitted on files between these
_LOST_TO_SOUND = (0.65, 0.85)  # loadings
_LARGEST_EXPONENT = 50


def pool(
    readings: Readings, stars: Floats, trust: Trust, meaning: StarMeaning, terms: Terms, has_neutral: bool
) -> Floats:
    """(3, rows) probabilities. With fewer votes the polarity is less certain, and so are they."""
    shared = terms.shared
    testimony = trust.testimony(readings)
    pointed, precision = (np.exp(terms.voters["gain"]) @ of_votes for of_votes in testimony)
    rated = ~np.isnan(stars)
    expected = np.where(rated, np.interp(stars, STAR_LEVELS, meaning.means), trust.mean)
    variance = np.where(rated, np.interp(stars, STAR_LEVELS, meaning.variances), trust.variance)
    doubt = np.where(rated, np.exp(shared["star_doubt"] * trust.loading[-1] ** 2), 1)
    zero, width = _zero(trust, terms), _neutral_width(trust, terms)
    mixed, blank = _neutral_leanings(readings, trust, terms)

    def given(mean: Floats | float, spread: Floats | float) -> Floats:
        """The probabilities, if the polarity was expected to have this mean and variance."""
        certainty = precision + 1 / spread
        sharpness = np.exp(shared["sharpness" if has_neutral else "two_class_sharpness"])
        sharpness = sharpness / np.sqrt(1 + np.exp(shared["caution"]) / certainty)
        positive = _exp(sharpness * ((pointed + mean / spread) / certainty - zero))
        neutral = has_neutral * (_exp(sharpness * width + mixed) + _exp(blank))
        return np.array([1 / positive, neutral, positive]) / (1 / positive + neutral + positive)

    # Most reviews are like the others with their stars. A few stray, and then the text must prevail.
    straying = _exp(
        shared["stray"] + _fit(testimony, 0.0, USUAL_VARIANCE) - _fit(testimony, expected, variance)
    )
    total = given(expected, variance * doubt) + straying * given(0.0, USUAL_VARIANCE * doubt)

    # If the voters are lost, as in a language that they barely know, the stars' own label stands.
    lost = np.interp(np.average(trust.loading[:-1], weights=trust.say[:-1]), _LOST_TO_SOUND, (1, 0))
    by_stars = np.equal.outer(ALL_CLASSES, star_labels(stars))
    total *= np.exp(by_stars * (shared["star_label"] * trust.loading[-1] ** 4 * lost))
    return np.asarray(total / total.sum(axis=0))


def _fit(testimony: tuple[Floats, Floats], mean: Floats | float, variance: Floats | float) -> Floats:
    """The log likelihood of the votes, but for a constant, if the polarity has this mean and variance."""
    pointed, precision = (of_votes.sum(axis=0) for of_votes in testimony)
    spread = 1 + precision * variance
    return np.asarray(-((pointed - mean * precision) ** 2 / (precision * spread + 1e-9) + np.log(spread)) / 2)


def _zero(trust: Trust, terms: Terms) -> float:
    """Where negative turns to positive: where the most trusted voices have it, less their known bias."""
    gain = np.append(2 * terms.voters["gain"], terms.shared["star_say"])
    shift = np.append(terms.voters["shift"], terms.shared["star_shift"])
    return -float(np.average(trust.offset + shift, weights=trust.say * np.exp(gain)))


def _neutral_width(trust: Trust, terms: Terms) -> float:
    """Among strong readings a weak one is a sign of mixed feelings. Where all are weak, it is not."""
    reach = np.exp(np.average(np.append(terms.voters["reach"], 0), weights=trust.say))
    strength = np.clip(reach * np.sqrt(trust.variance + trust.mean**2), *_STRENGTHS_SEEN)
    above_usual = strength - np.mean(_STRENGTHS_SEEN)
    return float(terms.shared["width"] + terms.shared["width_by_strength"] * above_usual)


def _neutral_leanings(readings: Readings, trust: Trust, terms: Terms) -> tuple[Floats, Floats]:
    """Log odds for the two ways to be neutral: to weigh good against bad, and to hold no opinion at all."""
    own, heard = terms.voters, voices(readings.voted, trust.overlap[:-1, :-1])
    neutrality = heard * readings.neutrality
    mixed = (own["mixed"] * trust.loading[:-1] ** 2) @ neutrality
    return mixed, terms.shared["blank"] + own["blank"] @ neutrality + own["blank_base"] @ heard


def _exp(values: Floats) -> Floats:
    return np.exp(np.clip(values, -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
