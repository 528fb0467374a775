"""Labelers, consensus methods and students by name: ours, and those of entry points. Nothing loads unused."""

import sys
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, distributions
from typing import Any

from sentivote.errors import InputError


@cache
def _entry_points(search_path: tuple[str, ...]) -> EntryPoints:
    """Reading every package's metadata is slow, so it is done once for a `sys.path`."""
    return EntryPoints(one for package in distributions() for one in package.entry_points)


@dataclass(frozen=True)
class Registry:
    """`built_in` maps names to "module:Class"."""

    kind: str
    group: str
    built_in: dict[str, str]

    def _installed(self) -> dict[str, EntryPoint]:
        return {one.name: one for one in _entry_points(tuple(sys.path)).select(group=self.group)}

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.built_in, *sorted(self._installed())]))

    def has(self, name: str) -> bool:
        return name in self.built_in or name in self.names()

    def load(self, name: str) -> Any:
        if name in self.built_in:
            return EntryPoint(name, self.built_in[name], self.group).load()
        if name in (names := self.names()):
            return self._installed()[name].load()
        hint = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, names, n=1))
        raise InputError(f"There is no {self.kind} called '{name}'.{hint} Choose from: {', '.join(names)}.")


LABELERS = Registry(
    "labeler",
    "sentivote.labelers",
    {
        "vader": "sentivote.labelers.vader:Vader",
        "vader-paper": "sentivote.labelers.vader_paper:PaperVader",
        "textblob": "sentivote.labelers.textblob:TextBlob",
        "afinn": "sentivote.labelers.afinn:Afinn",
        "encoder": "sentivote.labelers.encoder:Encoder",
        "mdeberta": "sentivote.labelers.mdeberta:MDeberta",
        "hf": "sentivote.labelers.hf:Classifier",
        "nli": "sentivote.labelers.nli:ZeroShot",
        "student": "sentivote.engine.student:StudentVoter",
        "google": "sentivote.labelers.cloud.google:Google",
        "amazon": "sentivote.labelers.cloud.amazon:Amazon",
        "watson": "sentivote.labelers.cloud.watson:Watson",
        "azure": "sentivote.labelers.cloud.azure:Azure",
        "llm": "sentivote.labelers.cloud.llm.labeler:Llm",
        "mock-google": "sentivote.emulator.mocks:MockGoogle",
        "mock-amazon": "sentivote.emulator.mocks:MockAmazon",
        "mock-watson": "sentivote.emulator.mocks:MockWatson",
        "mock-azure": "sentivote.emulator.mocks:MockAzure",
    },
)
METHODS = Registry(
    "consensus method",
    "sentivote.consensus",
    {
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
    },
)
STUDENTS = Registry(
    "student",
    "sentivote.students",
    {
        "tfidf": "sentivote.trainers.tfidf:Tfidf",
        "rnn": "sentivote.trainers.recurrent:Rnn",
        "gru": "sentivote.trainers.recurrent:Gru",
        "lstm": "sentivote.trainers.recurrent:Lstm",
        "bert": "sentivote.trainers.bert:Bert",
        "lasso-vote": "sentivote.trainers.ensembles.lasso_vote:LassoVote",
        "sbert-wgan": "sentivote.trainers.ensembles.sbert_wgan:SbertWgan",
        "multi-view": "sentivote.trainers.ensembles.multi_view:MultiView",
    },
)
