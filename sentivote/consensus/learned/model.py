"""The label model. For a review in one language, the probability of the label y is proportional to

    shares[stars, y]  *  exp(pooled[y])  *  product over k of confusion[k, y, vote of k] ** voice[k]

`pooled` is (-polarity / 2, neutrality, polarity / 2), from the trust-weighted mean of the opinions of the
voters whose scores have a known meaning. Each other voter k, such as an LLM, has a confusion matrix. The pool
fixes what the labels mean, so a voter that differs from it only where it is unsure comes out strong.

Trust comes from correlations. `shares` and `confusion` maximise the posterior under Dirichlet priors, by
expectation-maximisation as in Dawid and Skene 1979.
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
USUAL_ACCURACY, LOADING_OF_STARS = 0.9, 0.9
PRIOR_ROWS = 10.0
# The pool's log odds grow as a power of its trust, but not far: voters also agree on errors that they share.
GAIN_FROM_TRUST, MOST_GAIN = 0.3, 1.5
OUT_OF_LANGUAGE = 0.5  # what a vote counts for in a language that its voter is not known to read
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
    confusion: Floats


def pooled_likelihood(seen: Observations, model: Parameters) -> Floats:
    weights = model.trust[:, None] * seen.fluency * voices(model.pooled_likeness, seen.fluency > 0)
    total = weights.sum(axis=0) + 1e-12
    usual = (model.usual_trust[:, None] * seen.fluency).max(axis=0, initial=1e-12)
    sharpness = np.minimum((total / usual) ** GAIN_FROM_TRUST, MOST_GAIN) * seen.fluency.max(
        axis=0, initial=0
    )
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


def fit(
    seen: Observations, kinds: Sequence[Calibration], shares: Floats, confusion: Floats | None = None
) -> Parameters:
    """`shares` and `confusion` are the priors' means. Without the latter, errors are spread evenly."""
    usual = np.array([one.loading for one in kinds])
    polarities, voted, possible = seen.opinions[:, 0], seen.fluency > 0, by_label(shares[UNRATED]) > 0
    stars = np.log(USUAL_SHARES[1:, -1] / USUAL_SHARES[1:, 0]) @ seen.ratings[1:]
    witnesses = np.vstack([polarities, stars]), np.vstack([voted, seen.ratings[UNRATED] == 0])
    model = Parameters(
        trust=signal_to_noise(loadings(*witnesses, np.append(usual, LOADING_OF_STARS))[:-1]),
        usual_trust=signal_to_noise(usual),
        pooled_likeness=likeness(polarities, voted),
        likeness=likeness(seen.votes[:, POSITIVE] - seen.votes[:, NEGATIVE], seen.voted),
        shares=shares,
        confusion=_even_errors(np.zeros((len(seen.votes), 3, 3)), possible)
        if confusion is None
        else confusion,
    )
    pooled = pooled_likelihood(seen, model)
    # The pool's bias on a new domain is no smaller in a large file, so this prior grows with the rows.
    per_row = min((one.prior_per_row for one in kinds), default=0) * voted.any(axis=0)
    prior_shares = shares * (PRIOR_ROWS + seen.ratings @ per_row)[:, None]
    for _ in range(_ROUNDS):
        belief = posterior(seen, model, pooled)
        counts = by_label(belief) @ seen.votes.swapaxes(1, 2)
        expected = _even_errors(counts, possible) if confusion is None else confusion
        model = replace(
            model,
            shares=_as_shares(seen.ratings @ belief.T + prior_shares),
            confusion=_as_shares(counts + PRIOR_ROWS * expected),
        )
    return model


def _even_errors(counts: Floats, possible: Mask) -> Floats:
    """For each voter, the confusion matrix that has its accuracy in `counts` for every label."""
    right = counts.trace(axis1=1, axis2=2) + PRIOR_ROWS * USUAL_ACCURACY
    accuracy = (right / (counts.sum(axis=(1, 2)) + PRIOR_ROWS))[:, None, None]
    return np.where(np.eye(len(possible), dtype=bool), accuracy, (1 - accuracy) / (possible.sum() - 1))


def _as_shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
