"""Consensus methods: votes and stars in, a label out."""

from collections.abc import Mapping
from typing import Any

from sentivote import plugins
from sentivote.consensus.base import Consensus
from sentivote.settings import checked

BUILT_IN = {
    "learned": "sentivote.consensus.learned:Learned",
    "majority": "sentivote.consensus.majority:Majority",
    "decision-fusion": "sentivote.consensus.sentifuse.weighted:DecisionFusion",
    "feature-fusion": "sentivote.consensus.sentifuse.feature:FeatureFusion",
    "adaptive-fusion": "sentivote.consensus.sentifuse.weighted:AdaptiveFusion",
    "average": "sentivote.consensus.sentifuse.baselines:Average",
    "confidence-weighted": "sentivote.consensus.sentifuse.baselines:ConfidenceWeighted",
    "plurality": "sentivote.consensus.sentifuse.baselines:Plurality",
    "median": "sentivote.consensus.sentifuse.baselines:Median",
    "max-confidence": "sentivote.consensus.sentifuse.baselines:MaxConfidence",
}


def make_consensus(
    name: str,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    seed: int = 0,
    max_error: float | None = None,
) -> Consensus:
    """The unfitted method called `name`, with the options given under its name."""
    method: type[Consensus] = plugins.find("consensus method", name, BUILT_IN, "sentivote.consensus")
    return method(checked(method.Settings, (options or {}).get(name, {}), name), seed, max_error)
