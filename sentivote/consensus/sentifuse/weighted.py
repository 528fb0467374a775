"""Decision-level and adaptive fusion: weighted means of the standardised outputs.

A voter's weight on a row is exp(coefficients . cues). The first cue is always 1; adaptive fusion adds
the traits of the text.
"""

from typing import Any

import numpy as np

from sentivote.consensus.sentifuse.base import Pool, weighted_sum
from sentivote.consensus.sentifuse.standard import ONE_HOT
from sentivote.sentiment import Floats
from sentivote.text_traits import text_traits
from sentivote.votes import LEXICONS, Evidence, Voter

_TRANSFORMERS = ("encoder", "hf", "nli", "llm")
_BOOST = float(np.log(1.5))
_PULL_TO_START = 0.1  # in squared error of gold rows, for each squared step of a coefficient


class DecisionFusion(Pool):
    """One weight for each voter, tuned to the least squared error on gold."""

    needs_gold = True

    def cues(self, evidence: Evidence) -> Floats:
        """(cues, n) values on which the weights depend."""
        return np.ones((1, len(evidence)))

    def start(self, voter: Voter) -> list[float]:
        """A voter's coefficients before any gold is seen."""
        return [0.0]

    def pool(self, outputs: Floats, evidence: Evidence) -> Floats:
        voters = [ballots.voter for ballots in evidence.ballots]
        coefficients = np.array([self.parameters.get(voter.name, self.start(voter)) for voter in voters])
        return weighted_sum(outputs, np.exp(coefficients @ self.cues(evidence)))

    def learn(self, gold: Evidence) -> dict[str, Any]:
        if not len(gold):
            return {}
        from scipy.optimize import minimize

        outputs, cues, truth = self.standardise(gold), self.cues(gold), ONE_HOT[gold.gold]
        voted = gold.labels.T >= 0
        start = np.array([self.start(ballots.voter) for ballots in gold.ballots])

        def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
            step = flat.reshape(start.shape)
            weights = np.exp((start + step) @ cues) * voted
            weights /= weights.sum(axis=0)
            fused = weighted_sum(outputs, weights)
            miss = fused - truth
            by_log_weight = weights * np.einsum("vnc,nc->vn", outputs - fused, miss)
            loss = (miss**2).sum() + _PULL_TO_START * (step**2).sum()
            return loss, 2 * (by_log_weight @ cues.T + _PULL_TO_START * step).ravel()

        # The bounds only keep exp() finite while the search overshoots.
        best = minimize(loss_and_gradient, np.zeros(start.size), jac=True, bounds=[(-20, 20)] * start.size)
        coefficients = start + best.x.reshape(start.shape)
        return {
            ballots.voter.name: row.tolist() for ballots, row in zip(gold.ballots, coefficients, strict=True)
        }


class AdaptiveFusion(DecisionFusion):
    """Transformers weigh more on negation and mixed feeling, and lexicons on short texts.

    These are the paper's rules. Gold, if there is any, tunes each voter's weights from there.
    """

    needs_gold = False

    def notes(self, evidence: Evidence) -> list[str]:
        if evidence.texts is None or not evidence.texts.any():
            return ["Adaptive fusion had no texts to adapt to. Pass them with --reviews FILE."]
        return []

    def cues(self, evidence: Evidence) -> Floats:
        traits = text_traits([""] * len(evidence) if evidence.texts is None else evidence.texts)
        return np.array([np.ones(len(evidence)), traits["negation"], traits["mixed"], traits["short"]])

    def start(self, voter: Voter) -> list[float]:
        kind = voter.kind.lower()
        transformer = kind.partition(":")[0] in _TRANSFORMERS or "bert" in kind
        return [0.0, _BOOST * transformer, _BOOST * transformer, _BOOST * kind.startswith(LEXICONS)]
