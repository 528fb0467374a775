"""Which rows are a second copy of a review, or an older version of one."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote.reviews import names
from sentivote.reviews.cells import as_text
from sentivote.sentiment import Mask

# Many customers write "Good product". Nobody repeats this many characters by chance.
_DISTINCTIVE_CHARACTERS = 50


def counted_rows(table: pd.DataFrame, others: pd.DataFrame, file: NDArray[np.intp], has_id: Mask) -> Mask:
    """True for one row of each review. `file` numbers each row's export; `has_id` marks real ids."""
    shared_id = has_id & table["id"].duplicated(keep=False).to_numpy()
    counted = ~_older_versions(table[shared_id], others, file)
    distinctive = table["text"].str.len().to_numpy() >= _DISTINCTIVE_CHARACTERS
    for rows, identity in ((shared_id, ["id", "key"]), (distinctive, ["key", "rating"])):
        rows = rows & counted
        counted[rows] = ~table[identity][rows].duplicated().to_numpy()
    if file.any():
        counted[~has_id] &= ~_in_earlier_file(table[~has_id], others[~has_id], file[~has_id])
    return counted


def _older_versions(rows: pd.DataFrame, others: pd.DataFrame, file: NDArray[np.intp]) -> Mask:
    """Those of `rows` whose id has a newer text or rating: by date if there is one, else by position."""
    older = np.zeros(len(file), bool)
    versions = rows.drop_duplicates(["id", "key", "rating"])["id"]
    edited = versions[versions.duplicated()].unique()
    # Exports that each number their rows from 1 share ids without sharing reviews.
    if len(edited) > max(1, np.unique_counts(file).counts.min() / 2):
        return older
    rows = rows[rows["id"].isin(edited)]
    for name in names.best_named(others, names.DATE_TIERS)[:1]:
        dates = pd.to_datetime(as_text(others[name][rows.index]), errors="coerce", format="ISO8601", utc=True)
        rows = rows.loc[dates.sort_values(kind="stable", na_position="first").index]
    older[rows.index[rows["id"].duplicated(keep="last")]] = True
    return older


def _in_earlier_file(table: pd.DataFrame, others: pd.DataFrame, file: NDArray[np.intp]) -> Mask:
    """Rows that an earlier export holds cell for cell, as many times over."""
    cells = pd.concat([table[["key", "rating"]], others], axis=1)
    rows = pd.DataFrame({"cells": pd.util.hash_pandas_object(cells, index=False), "file": file})
    rows["copy"] = rows.groupby(["file", "cells"]).cumcount()
    return rows.duplicated(["cells", "copy"]).to_numpy()
