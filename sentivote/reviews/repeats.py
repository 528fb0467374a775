"""Which rows are a second copy of a review, or an older version of one."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote.identity import DISTINCTIVE_CHARACTERS, NUMBERED, IdKind, identities, review_numbers
from sentivote.reviews import names
from sentivote.reviews.cells import as_text
from sentivote.sentiment import Mask
from sentivote.summaries import InputFile


def counted_rows(table: pd.DataFrame, others: pd.DataFrame, files: list[InputFile], notes: list[str]) -> Mask:
    """True for one row of each review. Edits, and ids that reviews share, are told of in `notes`."""
    rows = identities(table, files).assign(rating=table["rating"])
    file, has_id = rows["source"].to_numpy(), rows["kind"].isin(NUMBERED).to_numpy()
    shared = rows[has_id & rows["id"].duplicated(keep=False)]
    shared = shared.assign(review=review_numbers(shared))
    counted = np.ones(len(rows), bool)
    versions = shared.drop_duplicates(["review", "key", "rating"])["review"]
    edited = _oldest_first(shared[shared["review"].isin(versions[versions.duplicated()])], others)
    counted[shared.index] = ~shared["review"].duplicated()
    counted[edited.index] = ~edited["review"].duplicated(keep="last")
    distinctive = counted & (rows["text"].str.len() >= DISTINCTIVE_CHARACTERS).to_numpy()
    counted[distinctive] = ~rows[["key", "rating"]][distinctive].duplicated().to_numpy()
    if file.any():
        cells = table[["key", "rating"]].assign(id=rows["id"].where(rows["kind"] != IdKind.NONE, ""))
        counted[~has_id] &= ~_in_earlier_file(cells[~has_id], others[~has_id], file[~has_id])

    if len(edited):
        notes.append(
            f"Edited reviews, of which only the newest version counts: {edited['review'].nunique():,}. "
            "If their ids are customers', pass --id none."
        )
    if (rows["kind"] == IdKind.CUSTOMER).any():
        notes.append("The ids are not the reviews' own, so each row counts as a review.")
    return counted


def _oldest_first(rows: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """By date if there is one, else by position."""
    for name in names.best_named(others, names.DATE_TIERS)[:1]:
        dates = pd.to_datetime(as_text(others[name][rows.index]), errors="coerce", format="ISO8601", utc=True)
        rows = rows.loc[dates.sort_values(kind="stable", na_position="first").index]
    return rows


def _in_earlier_file(table: pd.DataFrame, others: pd.DataFrame, file: NDArray[np.intp]) -> Mask:
    """Rows that an earlier export holds cell for cell, as many times over."""
    cells = pd.concat([table, others], axis=1)
    rows = pd.DataFrame({"cells": pd.util.hash_pandas_object(cells, index=False), "file": file})
    rows["copy"] = rows.groupby(["file", "cells"]).cumcount()
    return rows.duplicated(["cells", "copy"]).to_numpy()
