"""Splits that keep a text and its near-copies on one side, and each class's share on both."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.keys import draw
from sentivote.sentiment import LABELS, Floats
from sentivote.trainers.examples import Examples

VALIDATION_SHARE = 0.1
MOST_VALIDATION_TEXTS = 3000


def hold_out(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    """Training and validation examples. Training has every class; validation is empty if texts are few."""
    share = min(VALIDATION_SHARE, MOST_VALIDATION_TEXTS / len(examples))
    held = _positions(examples, seed, "validation") < share
    lost = np.isin(examples.labels, examples.labels[~held], invert=True)
    held &= ~pd.Series(examples.groups).isin(examples.groups[lost]).to_numpy()
    return examples.take(~held), examples.take(held)


def folds(examples: Examples, count: int, seed: int) -> Iterator[tuple[Examples, Examples]]:
    """For each fold, the other examples and its own. Checks all the folds before it gives the first."""
    fold_of = (_positions(examples, seed, "folds") * count).astype(int)
    for column, code in enumerate(examples.classes):
        if len(set(fold_of)) < count or len(set(fold_of[examples.labels == column])) < 2:
            raise InputError(
                f"There are too few different {LABELS[code]} reviews for {count} folds "
                f"({(examples.labels == column).sum()}, near-copies included). Use fewer folds, or none."
            )
    return ((examples.take(fold_of != fold), examples.take(fold_of == fold)) for fold in range(count))


def _positions(examples: Examples, seed: int, purpose: str) -> Floats:
    """Each example's place, from 0 to 1, in a seeded shuffle of the groups of its class."""
    members = pd.DataFrame({"group": examples.groups, "label": examples.labels})
    groups = members.groupby("group").first()
    groups["draw"] = draw(groups.index, seed, purpose)
    draws = groups.groupby("label")["draw"]
    return members["group"].map((draws.rank() - 0.5) / draws.transform("size")).to_numpy()
