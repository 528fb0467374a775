"""Tests that tell a labeler whose behaviour changed from customers whose feelings did."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from sentivote.sentiment import ALL_CLASSES, star_labels
from sentivote.store.snapshot import Snapshot

_CHANCE = 0.001  # strict, because every report makes several tests
_FEWEST_ROWS, _LEAST_ASSENT = 30, 0.75


def opinions(snapshot: Snapshot) -> pd.DataFrame:
    """The label code of each labeler and of the stars on the randomly drawn texts, by key; NaN for none."""
    rows = snapshot.table[snapshot.table["_sampled"]]
    codes = {voter.name: rows[f"_answer_{voter.name}"].to_numpy() for voter in snapshot.voters}
    if rows["_stars"].notna().any():
        codes["the stars"] = star_labels(rows["_stars"].to_numpy())
    table = pd.DataFrame(codes, index=rows["_key"])
    return table.where(table >= 0)


def moved(old: pd.Series, new: pd.Series) -> bool:
    """Whether two sets of label codes differ in their shares by more than chance."""
    return _beyond_chance([_counts(old, new)])


def drift(old: pd.DataFrame, new: pd.DataFrame, labeler: str) -> float | None:
    """The least share of a labeler's votes that changed, on rows where two or more others are unanimous.

    Such rows are alike from month to month, however common each label has become. Zero if chance explains
    the difference, and None if there are too few such rows to tell.
    """
    (old_votes, old_agreed), (new_votes, new_agreed) = _unanimous(old, labeler), _unanimous(new, labeler)
    tables = []
    for code in ALL_CLASSES:
        table = _counts(old_votes[old_agreed == code], new_votes[new_agreed == code])
        # Where it often dissented already, the others are no sure guide, and customers would move it too.
        if table.sum(axis=1).min() >= _FEWEST_ROWS and table[0, code] >= _LEAST_ASSENT * table[0].sum():
            tables.append(table)
    if not tables:
        return None
    if not _beyond_chance(tables):
        return 0.0
    gaps = [np.abs(np.diff(table / table.sum(axis=1, keepdims=True), axis=0)).sum() / 2 for table in tables]
    return float(np.average(gaps, weights=[table[1].sum() for table in tables]))


def _unanimous(opinions: pd.DataFrame, labeler: str) -> tuple[pd.Series, pd.Series]:
    others = opinions.drop(columns=labeler)
    agreed = others.max(axis="columns")
    sure = (others.count(axis="columns") >= 2) & (others.min(axis="columns") == agreed)
    return opinions.loc[sure, labeler], agreed[sure]


def _counts(old: pd.Series, new: pd.Series) -> np.ndarray:
    return np.array([[(codes == code).sum() for code in ALL_CLASSES] for codes in (old, new)])


def _beyond_chance(tables: list[np.ndarray]) -> bool:
    """Pearson's chi-squared test, summed over (before and now) x label tables."""
    statistic = freedom = 0
    for table in tables:
        seen = table[:, table.any(axis=0)]
        if seen.any(axis=1).all():
            expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
            statistic += ((seen - expected) ** 2 / expected).sum()
            freedom += seen.shape[1] - 1
    return bool(freedom and chdtrc(freedom, statistic) < _CHANCE)
