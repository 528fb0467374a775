"""What labelers say: one answer at a time, and as columns over many rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote.sentiment import ALL_CLASSES, NO_LABEL, Codes, Floats, Mask


@dataclass(frozen=True, slots=True)
class Vote:
    """A label code, with the labeler's own scores in the order of its `Voter.score_names`."""

    label: int
    scores: tuple[float, ...] = ()
    cut: bool = False  # the text was shortened to fit the labeler's limit
    vector: bytes | None = field(default=None, repr=False)  # the text's sentence vector, a byte a number


@dataclass(frozen=True, slots=True)
class Abstention:
    """The labeler has nothing to say about this text, and never will."""

    reason: str


@dataclass(frozen=True, slots=True)
class Failure:
    """No answer this time; asking again may work. The reason holds no review text and no key."""

    reason: str


Answer = Vote | Abstention | Failure
BUDGET_SPENT = "the budget is spent"

# In a column of answers, these stand beside the label codes.
ABSTAINED, FAILED, NOT_ASKED = -1, -2, -3

NO_OPINION = "no opinion"  # the name of a score for that kind of neutral alone
LEXICONS = ("vader", "vader-paper", "textblob", "afinn")  # as kinds of voter

Rows = Mask | NDArray[np.intp] | slice


@dataclass(frozen=True)
class Voter:
    """Who voted, and how to read their scores.

    `scale` is "polarity" (the first score runs from -1 to 1), "probability" (the scores sum to one, and
    `score_classes` gives each one's label), "confidence" (the first score is confidence in the label, on any
    scale, or NaN) or "none". `kind` says what it is, where `name` says what it is called here.
    """

    name: str
    kind: str
    scale: Literal["polarity", "probability", "confidence", "none"] = "none"
    score_names: tuple[str, ...] = ()
    score_classes: tuple[int, ...] = ()
    classes: tuple[int, ...] = ALL_CLASSES  # the labels it can give
    languages: tuple[str, ...] = ()  # if it votes in any language but is known to read only some

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict` after a trip through JSON."""
        restored: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
        }
        return cls(**restored)


@dataclass(frozen=True)
class Ballots:
    """One voter's answers for n rows. `scores` is (n, len(score_names)), NaN where there is no vote."""

    voter: Voter
    labels: Codes
    scores: Floats

    @classmethod
    def blank(cls, voter: Voter, rows: int) -> Self:
        return cls(voter, np.full(rows, NOT_ASKED, np.int8), np.full((rows, len(voter.score_names)), np.nan))

    @property
    def voted(self) -> Mask:
        return self.labels >= 0

    def take(self, rows: Rows) -> Self:
        return replace(self, labels=self.labels[rows], scores=self.scores[rows])

    def only(self, asked: Mask) -> Self:
        """These ballots as they would be had only the `asked` rows been asked."""
        labels = np.where(asked, self.labels, NOT_ASKED).astype(np.int8)
        return replace(self, labels=labels, scores=np.where(asked[:, None], self.scores, np.nan))


@dataclass(frozen=True)
class Evidence:
    """All that is known about n rows.

    `stars` run from 1 to 5, NaN where there are none. `gold` holds people's labels, NO_LABEL elsewhere.
    `classes` are the labels that the task has. `texts` is None for votes that came without their reviews.
    `vectors` are the texts' sentence vectors, with zeros where there is none; only gold has a use for them.
    """

    ballots: tuple[Ballots, ...]
    stars: Floats
    gold: Codes
    texts: NDArray[np.object_] | None = None
    classes: tuple[int, ...] = ALL_CLASSES
    languages: pd.Categorical | None = None
    vectors: NDArray[np.int8] | None = None

    @classmethod
    def of(cls, ballots: Sequence[Ballots], stars: Floats | None = None, **known: Any) -> Self:
        """Evidence from votes, with no stars and no gold unless given."""
        rows = len(ballots[0].labels)
        known.setdefault("gold", np.full(rows, NO_LABEL, np.int8))
        return cls(tuple(ballots), np.full(rows, np.nan) if stars is None else stars, **known)

    def __len__(self) -> int:
        return len(self.stars)

    @property
    def labels(self) -> Codes:
        """The (rows, voters) matrix of label codes, ABSTAINED, FAILED and NOT_ASKED."""
        return np.column_stack([ballots.labels for ballots in self.ballots])

    @property
    def fully_answered(self) -> Mask:
        """Rows on which every voter voted or abstained."""
        return np.asarray((self.labels >= ABSTAINED).all(axis=1))

    def without_stars(self) -> Self:
        return replace(self, stars=np.full(len(self), np.nan))

    def take(self, rows: Rows) -> Self:
        return replace(
            self,
            ballots=tuple(ballots.take(rows) for ballots in self.ballots),
            stars=self.stars[rows],
            gold=self.gold[rows],
            texts=None if self.texts is None else self.texts[rows],
            languages=None if self.languages is None else self.languages[rows],
            vectors=None if self.vectors is None else self.vectors[rows],
        )


def simulated_note(labelers: Sequence[str]) -> list[str]:
    """The warning that goes with whatever was made from these mocks' and emulators' votes, if any."""
    names = ", ".join(labelers)
    return (
        [f"Simulated votes: {names} came from a mock or an emulator, and no real service."] if names else []
    )
