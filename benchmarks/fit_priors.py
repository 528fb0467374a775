"""Refit the priors that `learned` ships with, on design rows only.

python -m benchmarks.fit_priors DATA_FOLDER --cache FOLDER
"""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.voted_sets import (
    FIVE,
    NLPTOWN,
    RECORDED,
    SMALL_ZERO_SHOT,
    SST2,
    ZERO_SHOT,
    VotedSets,
    as_in_a_votes_file,
    parser,
)
from sentivote.consensus import learned
from sentivote.consensus.learned.model import Model
from sentivote.consensus.learned.pooling import pool
from sentivote.consensus.learned.priors import VOTER_TERMS, Priors, sections, terms_for
from sentivote.options import DEFAULT_PANEL
from sentivote.votes import Ballots, Evidence

# Where the search starts, and what each number is pulled back to.
START: Priors = {
    "shared": {
        "sharpness": 1.7,
        "two_class_sharpness": 1.0,
        "caution": 1.0,
        "width": 0.1,
        "width_by_strength": 1.0,
        "blank": -1.0,
        "stray": -3.0,
        "star_doubt": 0.0,
        "star_label": 5.0,
        "star_say": 0.0,
        "star_shift": 0.0,
    },
    "gauged": {"gain": -0.5, "mixed": 0.5, "blank": 0.3},
    "scored": {"gain": -0.5},
    "polarity": {"mixed": 0.3, "blank": 0.3},
    "probability": {"mixed": 1.0, "blank": 0.5},
    "lexicon": {"gain": -0.5, "shift": 0.0, "reach": 0.0, "blank_base": 0.0},
    **{f"labeler {kind}": dict.fromkeys(VOTER_TERMS, 0.0) for kind in (*FIVE, SMALL_ZERO_SHOT, "afinn")},
}
WITH_SST2 = ("vader", NLPTOWN, SST2)
MOST_ROWS = 700


@dataclass(frozen=True)
class Lesson:
    """A set as some user might have it. Many such views keep the priors from suiting only one panel."""

    name: str
    panel: tuple[str, ...]
    weight: float
    stars: bool = True
    unknown: bool = False  # the transformers go by other names
    votes_file: str = ""  # all that is left of the scores: "confidence" or "none"
    half_asked: bool = False


LESSONS = [
    Lesson("cebab", FIVE, 1.5),
    Lesson("cebab", DEFAULT_PANEL, 1.0),
    Lesson("cebab", WITH_SST2, 1.0),
    Lesson("cebab", WITH_SST2, 0.3, stars=False),
    Lesson("cebab", (*DEFAULT_PANEL, SST2), 0.4, half_asked=True),
    Lesson("cebab", FIVE, 0.4, unknown=True),
    Lesson("cebab", FIVE, 0.4, votes_file="confidence"),
    Lesson("cebab", FIVE, 0.3, votes_file="none"),
    Lesson("cebab", ("vader", "textblob", NLPTOWN), 0.3),
    Lesson("cebab", ("vader", "textblob", "afinn"), 0.3),
    Lesson("cebab", ("vader", "afinn"), 0.3),
    Lesson("cebab", ("vader",), 0.15),
    Lesson("cebab", (NLPTOWN,), 1.0),
    Lesson("cebab", (NLPTOWN,), 0.4, stars=False),
    Lesson("cebab", (NLPTOWN,), 0.2, stars=False, unknown=True),
    Lesson("dynasent", FIVE, 1.0),
    Lesson("dynasent", DEFAULT_PANEL, 0.6),
    Lesson("dynasent", WITH_SST2, 0.1),
    Lesson("dynasent", (*DEFAULT_PANEL, SST2), 0.1, half_asked=True),
    Lesson("dynasent", FIVE, 0.2, unknown=True),
    Lesson("dynasent", FIVE, 0.1, votes_file="confidence"),
    Lesson("dynasent", (ZERO_SHOT,), 0.1, stars=False, unknown=True),
    Lesson("arabic", (NLPTOWN,), 0.6),
    Lesson("hotels", (NLPTOWN,), 0.08),
    *(Lesson(name, (), 0.3) for name in RECORDED),
]


def fit_priors(sets: VotedSets, without: Collection[str] = ()) -> Priors:
    losses = [(lesson.weight, _Loss(sets, lesson)) for lesson in LESSONS if lesson.name not in without]
    places = [(section, name) for section, numbers in START.items() for name in numbers]
    start = np.array([START[section][name] for section, name in places])
    pull = np.array([_pull(section, name) for section, name in places])

    def priors_of(values: np.ndarray) -> Priors:
        numbers = iter(values.tolist())
        return {section: {name: next(numbers) for name in names} for section, names in START.items()}

    def total(values: np.ndarray) -> float:
        priors = priors_of(values)
        return sum(weight * loss(priors) for weight, loss in losses) + pull @ (values - start) ** 2

    return priors_of(minimize(total, start, method="L-BFGS-B", options={"maxiter": 60}).x.round(3))


def _pull(section: str, name: str) -> float:
    """Hardest on the numbers that could serve merely to tell the few sets apart."""
    if name in ("shift", "reach"):
        return 0.1 if name == "shift" else 0.03
    return 0.01 if section.startswith("labeler") or name == "width_by_strength" else 0.001


class _Loss:
    """The log loss of pooling on one lesson's gold. All that the priors do not change is computed once."""

    def __init__(self, sets: VotedSets, lesson: Lesson) -> None:
        evidence = _view(sets, lesson)
        self.model = Model.fitted(evidence, START)
        self.rows = evidence.take(np.flatnonzero(evidence.gold >= 0)[:MOST_ROWS])
        if lesson.half_asked:
            coin = np.random.default_rng(0).random
            halves = tuple(ballots.only(coin(len(self.rows)) < 0.5) for ballots in self.rows.ballots)
            self.rows = replace(self.rows, ballots=halves)
        self.readings = self.model.read(self.rows)
        self.sections = ["shared", *(section for voter in self.model.voters for section in sections(voter))]
        self.known: dict[tuple[float, ...], float] = {}

    def __call__(self, priors: Priors) -> float:
        numbers = tuple(value for section in self.sections for value in priors.get(section, {}).values())
        if numbers not in self.known:
            model, terms = self.model, terms_for(self.model.voters, priors)
            chances = pool(
                self.readings, self.rows.stars, model.trust, model.meaning, terms, model.has_neutral
            )
            self.known[numbers] = -np.log(chances[self.rows.gold, np.arange(len(self.rows))] + 1e-4).mean()
        return self.known[numbers]


def _view(sets: VotedSets, lesson: Lesson) -> Evidence:
    evidence, design = sets.load(lesson.name, lesson.panel)
    evidence = evidence.take(np.random.default_rng(0).permutation(np.flatnonzero(design)))
    return replace(
        evidence,
        ballots=tuple(_disguised(ballots, lesson) for ballots in evidence.ballots),
        stars=evidence.stars if lesson.stars else np.full(len(evidence), np.nan),
    )


def _disguised(ballots: Ballots, lesson: Lesson) -> Ballots:
    voter = ballots.voter
    if lesson.votes_file:
        return as_in_a_votes_file(ballots, lesson.votes_file)
    if lesson.unknown and voter.scale == "probability":
        return replace(ballots, voter=replace(voter, kind="unknown"))
    return ballots


def main() -> None:
    arguments = parser(__doc__).parse_args()
    priors = fit_priors(VotedSets(arguments.data, arguments.cache))
    path = Path(learned.__file__).with_name("priors.json")
    path.write_text(json.dumps(priors, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
