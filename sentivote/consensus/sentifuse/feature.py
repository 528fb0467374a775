"""Feature-level fusion: a logistic regression with an L2 penalty on features of every voter's output."""

from typing import Any

import numpy as np
from pydantic import Field

from sentivote.consensus.sentifuse.base import Fusion
from sentivote.consensus.sentifuse.standard import ONE_HOT
from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.votes import Evidence

_LEAST_PROBABILITY = 1e-3
_IMAGINED_LEANS = (1, 0.75, 0.5)


class FeatureFusion(Fusion):
    """Learns how common each label is from gold too, so gold should be a random sample."""

    class Settings(Options):
        penalty: float = Field(1.0, gt=0, allow_inf_nan=False)

    needs_gold = True

    def learn(self, gold: Evidence) -> dict[str, Any]:
        from sklearn.linear_model import LogisticRegression

        # A few imagined unanimous rows for each label, so that a label that gold lacks can still be given.
        certain = ONE_HOT[list(gold.classes)]
        imagined = np.vstack([lean * certain + (1 - lean) * certain.mean(axis=0) for lean in _IMAGINED_LEANS])
        unanimous = np.broadcast_to(imagined, (len(gold.ballots), *imagined.shape))
        features = _features(np.concatenate([self.standardise(gold), unanimous], axis=1))
        model = LogisticRegression(C=1 / self.options.penalty, solver="newton-cholesky")
        model.fit(np.hstack(list(features)), [*gold.gold, *imagined.argmax(axis=1)])

        # With two classes there is one row of coefficients, for the second.
        to_labels = ONE_HOT[model.classes_[-len(model.coef_) :]]
        slopes = np.split(model.coef_.T @ to_labels, len(gold.ballots))
        return {
            "intercepts": (model.intercept_ @ to_labels).tolist(),
            "slopes": {
                each.voter.name: part.tolist() for each, part in zip(gold.ballots, slopes, strict=True)
            },
        }

    def fuse(self, evidence: Evidence) -> Floats:
        logits = np.tile(self.parameters["intercepts"], (len(evidence), 1))
        for ballots, features in zip(evidence.ballots, _features(self.standardise(evidence)), strict=True):
            if ballots.voter.name in self.parameters["slopes"]:
                logits += features @ self.parameters["slopes"][ballots.voter.name]
        return np.asarray(np.exp(logits - logits.max(axis=1, keepdims=True)))


def _features(outputs: Floats) -> Floats:
    """(voters, n, 6): probabilities, and logarithms to tell 0.99 from 0.999. All are 0 for no vote."""
    logarithms = np.log1p(outputs / _LEAST_PROBABILITY) / -np.log(_LEAST_PROBABILITY)
    return np.concatenate([outputs, logarithms], axis=2)
