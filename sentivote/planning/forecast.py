"""What the full panel would say of a row, from the votes that it has so far."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from sentivote.planning.problem import Predict, with_votes_of
from sentivote.sentiment import ALL_CLASSES, NO_LABEL, Floats, star_labels
from sentivote.votes import Ballots, Evidence


class Forecast:
    """Learns from fully voted rows, with all but the votes of `voters` hidden.

    `hints` are further columns that may help: the stand-in's guesses. `readers` are those of `voters` that
    do more than look words up.
    """

    def __init__(
        self,
        consensus: Predict,
        voters: Sequence[int],
        readers: Sequence[int],
        sample: Evidence,
        hints: Floats,
        final: Floats,
    ) -> None:
        self._consensus = consensus
        self._voters, self._readers = list(voters), list(readers)
        self._classes = list(sample.classes)
        features = self._features(sample, hints)
        final = final[:, self._classes]
        self._probabilities = _regression(features, final)
        self._winner = _regression(features, np.eye(len(self._classes))[final.argmax(axis=1)])

    def __call__(self, evidence: Evidence, hints: Floats) -> tuple[Floats, Floats]:
        """The expected probabilities, and the risk that the full panel's label is not their top one."""
        features = self._features(evidence, hints)
        expected = self._probabilities.predict_proba(features)
        agreeing = self._winner.predict_proba(features)[np.arange(len(features)), expected.argmax(axis=1)]
        probabilities = np.zeros((len(features), len(ALL_CLASSES)))
        probabilities[:, self._classes] = expected
        # Stars alone could never show that a text contradicts them, and word counts must not overrule them.
        voted, by_stars = evidence.labels >= 0, star_labels(evidence.stars)
        skimmed = voted[:, self._voters].any(axis=1) | bool(hints.shape[1])
        in_line = (by_stars == NO_LABEL) | (by_stars == probabilities.argmax(axis=1))
        may_stop = voted[:, self._readers].any(axis=1) | (skimmed & in_line)
        return probabilities, np.where(may_stop, 1 - agreeing, 1.0)

    def _features(self, evidence: Evidence, hints: Floats) -> Floats:
        so_far = np.nan_to_num(self._consensus(with_votes_of(evidence, self._voters)), nan=1 / 3)
        stars = np.round(evidence.stars)[:, None] == np.arange(1, 6)
        votes = [_vote_features(evidence.ballots[voter]) for voter in self._voters]
        return np.column_stack([np.log(so_far + 1e-4), so_far, stars, hints, *votes])


def _vote_features(ballots: Ballots) -> Floats:
    labels = ballots.labels[:, None] == np.array(ALL_CLASSES)
    scores = np.nan_to_num(ballots.scores)
    scores = np.sign(scores) * np.log1p(np.abs(scores))
    if ballots.voter.scale == "confidence":
        scores = labels * scores[:, :1]
    return np.column_stack([labels, scores])


def _regression(features: Floats, targets: Floats) -> LogisticRegression:
    """Logistic regression on soft targets: each row stands once for each class, weighted."""
    rows, classes = targets.shape
    return LogisticRegression(C=3, solver="newton-cholesky", tol=1e-3).fit(
        np.tile(features, (classes, 1)),
        np.repeat(np.arange(classes), rows),
        sample_weight=targets.T.ravel() + 1e-5,
    )
