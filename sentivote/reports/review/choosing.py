"""Which rows of a snapshot go to a person: a random sample to measure with, and doubtful rows to mend."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from sentivote.keys import draw, text_keys
from sentivote.sentiment import NO_LABEL, Status
from sentivote.store.snapshot import Snapshot

SECONDS_A_TAB = 30 * 60
_SECONDS_TO_DECIDE = 10
_CHARACTERS_A_SECOND = 20
_MOST_SECONDS_A_ROW = 60  # anything longer is skimmed


def population(snapshot: Snapshot) -> str:
    """A name for the snapshot's input files. A sample says nothing about the reviews of other files."""
    digests = sorted(file["sha256"] for file in snapshot.manifest["inputs"])
    return text_keys([" ".join(digests)])[0][:12]


def random_rows(table: pd.DataFrame, seed: int, answered: Collection[str], count: int | None) -> pd.DataFrame:
    """The next texts of the random sample, one row each: `count` of them, or half an hour's worth."""
    order = _random_order(table, seed).drop_duplicates("_key")
    return _first(order[~order["_key"].isin(answered)], count)


def sample_so_far(table: pd.DataFrame, seed: int, answered: Collection[str]) -> pd.Index:
    """The answered rows of the sample, as drawn. A text drawn twice is asked once and counts twice."""
    keys = _random_order(table, seed)["_key"]
    known = keys.isin(answered).to_numpy()
    last_asked = np.flatnonzero(known & ~keys.duplicated().to_numpy()).max(initial=-1)
    return keys.index[: last_asked + 1][known[: last_asked + 1]]


def doubtful_rows(table: pd.DataFrame, count: int | None) -> pd.DataFrame:
    """The texts whose label by a person should remove most errors for the time that it takes to read them.

    Each is given by its most doubtful row, with `_copies`, the number of rows that the answer will label.
    """
    open_rows = (table["_gold"] == NO_LABEL) & (table["status"] != Status.PENDING)
    rows = _reviews(table[open_rows])
    rows = rows.assign(_doubt=1 - rows["confidence"].fillna(0), _copies=1)
    totals = rows.groupby("_key")[["_doubt", "_copies"]].transform("sum")
    rows = rows.assign(_gain=totals["_doubt"] / _reading_seconds(rows), _copies=totals["_copies"])
    ranked = rows.sort_values(["_gain", "_doubt", "_key"], ascending=False)
    return _first(ranked.drop_duplicates("_key"), count)


def reading_minutes(rows: pd.DataFrame) -> float:
    return float(_reading_seconds(rows).sum() / 60)


def _reviews(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["_counted"] & (table["status"] != Status.NO_TEXT)]


def _random_order(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Every review has the same chance: each copy of a text gets a draw of its own."""
    rows = _reviews(table)[["id", "text", "_key", "_stars"]].sort_values("_stars", kind="stable")
    copy = rows.groupby("_key").cumcount().astype("str")
    tickets = text_keys((rows["_key"] + copy).tolist())
    return rows.iloc[np.argsort(draw(tickets, seed, "review sample"))]


def _reading_seconds(rows: pd.DataFrame) -> pd.Series:
    seconds = _SECONDS_TO_DECIDE + rows["text"].str.len() / _CHARACTERS_A_SECOND
    return seconds.clip(upper=_MOST_SECONDS_A_ROW)


def _first(rows: pd.DataFrame, count: int | None) -> pd.DataFrame:
    return rows[_reading_seconds(rows).cumsum() <= SECONDS_A_TAB] if count is None else rows.head(count)
