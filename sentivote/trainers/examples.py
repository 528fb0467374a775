"""What students learn from: each distinct text once, with its targets and a weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote.sentiment import Codes, Floats
from sentivote.votes import Rows


@dataclass(frozen=True)
class Examples:
    """`labels` and the columns of `targets` count through `classes`. Near-copies share a `group`.

    `hints` are standardised scores that a network may learn to predict as well; NaN where there is none.
    """

    classes: tuple[int, ...]
    texts: NDArray[np.object_]
    labels: NDArray[np.intp]
    targets: Floats
    copies: NDArray[np.intp]
    groups: NDArray[np.object_]
    hints: Floats

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        labels: Codes,
        probabilities: Floats | None = None,
        hints: Floats | None = None,
    ) -> Self:
        """Merge labelled rows by text, in an order that does not depend on theirs.

        `probabilities` (rows, 3) are the teachers'; a row with none has its label as its target.
        """
        from sentivote.trainers.near_copies import near_copy_groups

        classes = np.unique(labels)
        hard = (np.asarray(labels)[:, None] == classes).astype(np.float64)
        soft = hard if probabilities is None else _soft_targets(probabilities[:, classes], hard)
        text_of_row, distinct = pd.factorize(np.asarray(texts, object), sort=True)
        copies = np.bincount(text_of_row)
        votes, targets = (pd.DataFrame(rows).groupby(text_of_row).sum().to_numpy() for rows in (hard, soft))
        targets = targets / copies[:, None]
        commonest = (votes + targets / 2).argmax(axis=1)
        mean_hints = pd.DataFrame(hints, index=range(len(labels))).groupby(text_of_row).mean()
        varied = mean_hints.loc[:, mean_hints.std() > 0]
        standardised = ((varied - varied.mean()) / varied.std()).to_numpy(np.float64)
        groups = near_copy_groups(distinct)
        return cls(tuple(classes.tolist()), distinct, commonest, targets, copies, groups, standardised)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def weights(self) -> Floats:
        """Repeats count, but gently: "Good" 5,000 times must not drown the rest of its batch."""
        return 1 + np.log(self.copies)

    @property
    def codes(self) -> Codes:
        return np.array(self.classes, np.int8)[self.labels]

    def take(self, rows: Rows) -> Self:
        names = ("texts", "labels", "targets", "copies", "groups", "hints")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})


def _soft_targets(probabilities: Floats, hard: Floats) -> Floats:
    """A label that its probabilities do not favour was set by a person or a tie-break, and stands alone."""
    of_label = (probabilities * hard).sum(axis=1)
    of_rival = probabilities.max(axis=1, where=hard == 0, initial=0)
    favoured = (of_label > of_rival) & (probabilities >= 0).all(axis=1)
    totals = probabilities.sum(axis=1)[:, None]
    return np.divide(probabilities, totals, out=hard.copy(), where=favoured[:, None])
