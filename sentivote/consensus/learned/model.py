"""The label model. A review is in one of four states: negative, mixed, without an opinion, or positive.

Within one language, the probability of the state y is proportional to

    shares[stars, y]  *  exp(pooled[y])  *  product over k of confusion[k, y, vote of k] ** voice[k]

`pooled` is (-polarity / 2, mixed, no opinion, polarity / 2), the trust-weighted mean of the log odds of the
voters whose scores have a known meaning. Each other voter k, such as an LLM, has a confusion matrix. The pool
fixes what the labels mean, so a voter that differs from it only where it is unsure comes out strong.

Trust comes from correlations. `shares` and `confusion` are fitted under Dirichlet priors by
expectation-maximisation, as in Dawid and Skene 1979.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentivote.consensus.learned.opinions import Calibration
from sentivote.consensus.learned.trust import likeness, loadings, signal_to_noise, voices
from sentivote.sentiment import ALL_CLASSES, NEGATIVE, NEUTRAL, POSITIVE, Floats, Mask

UNRATED = 0
LABEL_OF_STATE = np.array([NEGATIVE, NEUTRAL, NEUTRAL, POSITIVE])  # neutral is mixed, or holds no opinion
USUAL_SHARES = np.array(  # of the states, with no rating and with one to five stars
    [
        [0.32, 0.14, 0.10, 0.44],
        [0.92, 0.03, 0.02, 0.03],
        [0.75, 0.17, 0.03, 0.05],
        [0.25, 0.45, 0.05, 0.25],
        [0.04, 0.11, 0.03, 0.82],
        [0.03, 0.02, 0.02, 0.93],
    ]
)
USUAL_SKILL, LOADING_OF_STARS = 0.85, 0.9
PRIOR_ROWS, PRIOR_PER_VOTE = 20.0, 0.15
# The pool's log odds grow as a power of its trust, but not far: voters also agree on errors that they share.
GAIN_FROM_TRUST, MOST_GAIN = 0.3, 1.5
OUT_OF_LANGUAGE = 0.5  # what is left of those log odds where no voter is known to read the language
_ROUNDS = 30


@dataclass(frozen=True)
class Observations:
    """The last axis is the rows'. Absent votes are zeros."""

    opinions: Floats  # (pooled voters, 3)
    fluency: Floats  # (pooled voters,): 1, or OUT_OF_LANGUAGE
    votes: Floats  # (other voters, 3): the probability that each gave to each label
    ratings: Floats  # (6,): nearness to each row of `shares`

    @property
    def voted(self) -> Mask:
        return np.asarray(self.votes.any(axis=1))


@dataclass(frozen=True)
class Parameters:
    trust: Floats
    usual_trust: Floats
    pooled_likeness: Floats
    likeness: Floats
    shares: Floats
    skills: Floats
    confusion: Floats


def pooled_likelihood(seen: Observations, model: Parameters) -> Floats:
    weights = model.trust[:, None] * voices(model.pooled_likeness, seen.fluency > 0)
    total = weights.sum(axis=0) + 1e-12
    usual = (model.usual_trust[:, None] * (seen.fluency > 0)).max(axis=0, initial=1e-12)
    gain = np.minimum((total / usual) ** GAIN_FROM_TRUST, MOST_GAIN)
    sharpness = gain * seen.fluency.max(axis=0, initial=0)
    polarity, mixed, no_opinion = np.einsum("vn,vkn->kn", weights * (sharpness / total), seen.opinions)
    return np.exp([-polarity / 2, mixed, no_opinion, polarity / 2])


def posterior(seen: Observations, model: Parameters, pooled: Floats) -> Floats:
    """(states, rows)"""
    belief = (model.shares.T @ seen.ratings) * pooled
    heard = voices(model.likeness, seen.voted)
    for confusion, votes, voice in zip(model.confusion, seen.votes, heard, strict=True):
        belief *= ((confusion @ votes) ** voice)[LABEL_OF_STATE]
    return np.asarray(belief / belief.sum(axis=0))


def by_label(of_states: Floats) -> Floats:
    return np.asarray(np.equal.outer(ALL_CLASSES, LABEL_OF_STATE) @ of_states)


def fit(seen: Observations, kinds: Sequence[Calibration], shares: Floats, skills: Floats) -> Parameters:
    """`shares` and the other voters' `skills` are the priors' means."""
    usual = np.array([one.loading for one in kinds])
    habits = _as_shares(seen.votes.sum(axis=2) + 3 * by_label(shares[UNRATED]))
    polarities, voted = seen.opinions[:, 0], seen.fluency > 0
    stars = np.log(USUAL_SHARES[1:, -1] / USUAL_SHARES[1:, 0]) @ seen.ratings[1:]
    witnesses = np.vstack([polarities, stars]), np.vstack([voted, seen.ratings[UNRATED] == 0])
    model = Parameters(
        trust=signal_to_noise(loadings(*witnesses, np.append(usual, LOADING_OF_STARS))[:-1]),
        usual_trust=signal_to_noise(usual),
        pooled_likeness=likeness(polarities, voted),
        likeness=likeness(seen.votes[:, POSITIVE] - seen.votes[:, NEGATIVE], seen.voted),
        shares=shares,
        skills=skills,
        confusion=_knows_or_guesses(skills, habits),
    )
    pooled, in_pool = pooled_likelihood(seen, model), voted.any(axis=0)
    # The pool's bias on a new domain is no smaller in a large file, so the priors grow with its rows.
    per_row = min((one.prior_per_row for one in kinds), default=0)
    prior_votes = (PRIOR_ROWS + PRIOR_PER_VOTE * seen.voted @ in_pool)[:, None, None]
    for _ in range(_ROUNDS):
        belief = posterior(seen, model, pooled)
        counts = by_label(belief) @ seen.votes.swapaxes(1, 2)
        by_chance = (counts.sum(axis=2) * habits).sum(axis=1)
        beyond_chance = counts.trace(axis1=1, axis2=2) - by_chance + PRIOR_ROWS * skills
        skill = (beyond_chance / (counts.sum(axis=(1, 2)) - by_chance + PRIOR_ROWS)).clip(0)
        # A skilled voter beside the pool shows the shares itself.
        unchecked = in_pool * (1 - (skill[:, None] * seen.voted).max(axis=0, initial=0))
        prior_shares = shares * (PRIOR_ROWS + per_row * seen.ratings @ unchecked)[:, None]
        model = replace(
            model,
            shares=_as_shares(seen.ratings @ belief.T + prior_shares),
            skills=skill,
            confusion=_as_shares(counts + prior_votes * _knows_or_guesses(skill, habits)),
        )
    return model


def _knows_or_guesses(skills: Floats, habits: Floats) -> Floats:
    """The confusion of voters that know the label with the chance `skills`, and else vote by habit."""
    skill = skills[:, None, None]
    return np.asarray(skill * np.eye(len(ALL_CLASSES)) + (1 - skill) * habits[:, None])


def _as_shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
