"""How far each voter is trusted, from how the voters' polarities vary together. No gold is needed."""

import numpy as np

from sentivote.sentiment import Floats, Mask

PULL = 0.001  # towards the usual loading, which is all that says whom to blame when two voters differ
# All are taken to agree on this much variance beyond the file's, or a file of praise would discredit them.
UNSEEN_VARIANCE = 0.1
COPIES_BETWEEN = (0.87, 0.95)  # correlations
_PRIOR_ROWS = 20.0
_HIGHEST_LOADING = 0.98
_ROUNDS = 60


def likeness(polarities: Floats, voted: Mask) -> Floats:
    """(voters, voters): 1 for copies, falling to 0 for voters that agree no more than sound ones do."""
    alike = np.interp(_correlations(polarities, voted, 0), COPIES_BETWEEN, (0, 1))
    return np.asarray(np.maximum(alike, np.eye(len(voted))))


def voices(alike: Floats, voted: Mask) -> Floats:
    """(voters, rows): 1 for an independent vote, a third for each of three copies, 0 for no vote."""
    return np.asarray(voted / np.maximum(alike @ voted, 1))


def loadings(polarities: Floats, voted: Mask, usual: Floats) -> Floats:
    """Each voter's correlation with one hidden polarity that all follow.

    Two voters' correlation is then the product of their loadings. That of copies proves nothing.
    """
    correlation, alike = _correlations(polarities, voted, UNSEEN_VARIANCE), likeness(polarities, voted)
    rows = voted.astype(float) @ voted.T
    support = (rows / (rows + _PRIOR_ROWS)) ** 2 * (1 - alike) / alike.sum(axis=1)
    loading, pull = usual, PULL / (1 - usual) ** 2
    for _ in range(_ROUNDS):
        best = ((support * correlation) @ loading + pull * usual) / (support @ loading**2 + pull)
        loading = (loading + best.clip(0.01, _HIGHEST_LOADING)) / 2
    return loading


def signal_to_noise(loading: Floats) -> Floats:
    return loading**2 / (1 - loading**2)


def _correlations(polarities: Floats, voted: Mask, unseen: float) -> Floats:
    """Of each pair, on the rows that both voted on. Absent votes are zeros."""
    present = voted.astype(float)
    rows = (present @ present.T).clip(1)
    means = polarities @ present.T / rows
    variances = (polarities**2 @ present.T / rows - means**2).clip(1e-9) + unseen
    covariances = polarities @ polarities.T / rows - means * means.T + unseen
    return np.asarray(covariances / np.sqrt(variances * variances.T))
