"""The shipped priors: what agreement among voters cannot show, fitted once on people's labels."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from sentivote.consensus.learned.readings import needs_gauge
from sentivote.sentiment import Floats
from sentivote.votes import LEXICONS, Voter

VOTER_TERMS = (
    "gain",  # log of its weight, over what agreement alone would give it
    "shift",  # added to its polarity, against its bias
    "reach",  # log of the factor by which its readings understate a review's strength
    "mixed",  # weight of its neutrality as a sign of mixed feelings
    "blank",  # and as a sign of no opinion
    "blank_base",  # what its having voted at all adds to the log odds of no opinion
)

# Numbers by name, under "shared" and under each of the `sections` of voters.
Priors = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Terms:
    """The priors of one panel: the `shared` numbers, and each of VOTER_TERMS for each of the `voters`."""

    shared: dict[str, float]
    voters: dict[str, Floats]


def shipped_priors() -> Priors:
    priors: Priors = json.loads(files(__package__).joinpath("priors.json").read_text(encoding="utf-8"))
    return priors


def is_lexicon(voter: Voter) -> bool:
    return voter.kind in LEXICONS and not needs_gauge(voter)


def sections(voter: Voter) -> tuple[str, ...]:
    """The sections of the priors that add up to a voter's terms. A name in a votes file proves nothing."""
    if needs_gauge(voter):
        return ("gauged",)
    family = ("lexicon",) if is_lexicon(voter) else ()
    return ("scored", voter.scale, *family, f"labeler {voter.kind}")


def terms_for(voters: Sequence[Voter], priors: Priors) -> Terms:
    parts = [[priors.get(section, {}) for section in sections(voter)] for voter in voters]
    return Terms(
        priors["shared"],
        {name: np.array([sum(part.get(name, 0.0) for part in own) for own in parts]) for name in VOTER_TERMS},
    )
