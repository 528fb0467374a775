"""What a plan is made for, what it works through, and what comes of it.

A row here is a distinct pair of text and stars.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sentivote.sentiment import Floats, Mask
from sentivote.votes import Evidence

Indices = NDArray[np.intp]
Predict = Callable[[Evidence], Floats]

# A processor-second at cloud prices, so that money and time can be weighed on one scale.
USD_PER_SECOND = 1e-5
TRIVIAL_SECONDS = 5e-4


@dataclass(frozen=True)
class Ask:
    """Get whichever of these answers are not known yet."""

    rows: Indices
    voters: Sequence[int]


@dataclass(frozen=True)
class GiveUp(Ask):
    """Count whichever are not known yet as failed, by default for the voter's commonest reason."""

    reason: str | None = None


# The caller carries out each step before it takes the next.
Plan = Iterator[Ask]


class Votes(Protocol):
    """What a plan may look at. The labelers are numbered as in the panel."""

    def evidence(self, rows: Indices) -> Evidence:
        """All that is known of these rows so far."""

    def prices(self, rows: Indices, voters: Sequence[int]) -> Floats:
        """What the missing answers would cost, for each row."""

    def money_left(self) -> float: ...


@dataclass(frozen=True)
class Problem:
    """`order` lists the rows in seeded random order; `weights` says how many reviews each stands for.

    `usd` and `seconds` are each voter's typical cost for a text. `fit` gives the consensus fitted to some
    rows. `is_final` is set where stopping must be exact: it marks the rows that no further vote can change.
    `gold_rows` have a person's label that the consensus will learn from.
    """

    order: Indices
    weights: Floats
    usd: Sequence[float]
    seconds: Sequence[float]
    fit: Callable[[Evidence], Predict]
    is_final: Callable[[Evidence], Mask] | None = None
    ask_all: bool = False
    tolerance: float = 0.02
    gold_rows: Indices = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def cheapest_first(self) -> list[int]:
        return sorted(range(len(self.usd)), key=lambda voter: (self.usd[voter], self.seconds[voter]))

    def cost(self, voter: int) -> float:
        return self.usd[voter] + USD_PER_SECOND * self.seconds[voter]

    def is_trivial(self, voter: int) -> bool:
        """Whether asking this voter about everything is quicker than deciding where to."""
        return self.usd[voter] == 0 and self.seconds[voter] < TRIVIAL_SECONDS


@dataclass
class Audit:
    """How the stopping rule did on random rows that it had not seen."""

    rows: int = 0
    differing: float = 0.0  # their sum, each weighted by its share of the reviews
    tightened: int = 0


@dataclass
class Outcome:
    """`sampled` rows were drawn at random for every vote. `forecast` is NaN for rows that need none."""

    sampled: Mask
    forecast: Floats
    audit: Audit = field(default_factory=Audit)
    short_of_money: int = 0  # rows forecast, though doubtful, because the budget ran out
    changes_for_want_of_money: float = 0.0  # expected, as a share of all reviews
    changes_from_fit: float = 0.0  # likewise, because the consensus is fitted to a sample

    @property
    def share_differing(self) -> float | None:
        """Of all labels, from those of the full panel; None without an audit."""
        if not self.audit.rows:
            return None
        return self.audit.differing / self.audit.rows + self.changes_for_want_of_money + self.changes_from_fit

    @classmethod
    def blank(cls, rows: int) -> "Outcome":
        return cls(np.zeros(rows, bool), np.full((rows, 3), np.nan))


def buy(
    votes: Votes, rows: Indices, voters: Sequence[int], allowance: float, as_sample: bool = False
) -> Generator[Ask, None, Mask]:
    """Ask about the first rows that `allowance` pays for, and later ones that cost nothing. Returns which.

    Prices are ceilings, so what is not billed buys more rows. `as_sample` stops at the first row that is not
    paid for, so that a random order stays a sample.
    """
    asked = np.zeros(len(rows), bool)
    while True:
        left, before = np.flatnonzero(~asked), votes.money_left()
        prices = votes.prices(rows[left], voters)
        paid_for = (np.cumsum(prices) <= allowance + 1e-9) | (prices == 0)
        left = left[np.logical_and.accumulate(paid_for) if as_sample else paid_for]
        if not len(left):
            return asked
        yield Ask(rows[left], voters)
        asked[left] = True
        if np.isfinite(before):
            allowance -= before - votes.money_left()


def with_votes_of(evidence: Evidence, voters: Sequence[int]) -> Evidence:
    """The evidence had only `voters` been asked. Plans see no more, so a resumed run plans alike."""
    nobody = np.zeros(len(evidence), bool)
    ballots = tuple(
        ballots if voter in voters else ballots.only(nobody) for voter, ballots in enumerate(evidence.ballots)
    )
    return replace(evidence, ballots=ballots)
