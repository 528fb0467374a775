"""Which reviews a request to forget means, without touching other customers'."""

from dataclasses import dataclass, field

import pandas as pd

from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.summaries import ColumnsRead

HELD_COLUMNS = ["id", "_row", "_key", "text"]

# Many customers may write a text shorter than this.
_STOCK_PHRASE_CHARACTERS = 50


@dataclass
class Targets:
    """The `keys` of their texts, those of them that other reviews share, and the `digests` that bar them."""

    keys: set[str] = field(default_factory=set)
    shared_keys: set[str] = field(default_factory=set)
    digests: set[str] = field(default_factory=set)
    not_found: list[str] = field(default_factory=list)


def review_digests(ids: pd.Series, keys: pd.Series) -> list[str]:
    return text_keys(ids + "\0" + keys)


def id_digests(ids: pd.Series) -> list[str]:
    return text_keys(ids + "\0")


def held_reviews(tables: list[tuple[pd.DataFrame, ColumnsRead]]) -> pd.DataFrame:
    """`id` ("" for our own row numbers), `key`, `short`, and whether the id may just be a `counter`."""
    described = [
        pd.DataFrame(
            {
                "id": table["id"].where(
                    (table["id"] != (table["_row"] + 1).astype(str)) | bool(layout["id"]), ""
                ),
                "key": table["_key"],
                "short": table["text"].str.len() < _STOCK_PHRASE_CHARACTERS,
                "counter": pd.to_numeric(table["id"], errors="coerce") <= table["_row"].max() + 1,
            }
        )
        for table, layout in tables
    ]
    return pd.concat(
        described or [pd.DataFrame(columns=["id", "key", "short", "counter"])], ignore_index=True
    ).drop_duplicates()


def find_targets(listed: list[tuple[str, set[str]]], held: pd.DataFrame) -> Targets:
    targets, going = Targets(), set()
    all_ids = {review_id for review_id, _ in listed} - {""}
    all_keys = set().union(*(keys for _, keys in listed), held["key"][held["id"].isin(all_ids)])
    held = held[held["key"].isin(all_keys)]
    for number, (review_id, keys) in enumerate(listed, 1):
        rows = _rows_of(review_id, keys, held)
        if len(rows):
            ids, short = rows["id"], rows["short"]
            targets.digests.update(review_digests(ids[short], rows["key"][short]), rows["key"][~short])
            targets.digests.update(id_digests(ids[~rows["counter"]]))
        else:
            rows = held[held["key"].isin(keys)]
            targets.digests.update(keys)
        going.update(rows.index)
        targets.keys.update(rows["key"] if len(rows) else keys)
        if rows.empty:
            targets.not_found.append(review_id or f"row {number}")
    if not targets.keys:
        raise InputError(
            "The workspace has none of the listed ids. "
            "Row numbers do not count as ids; for reviews without an id, list their text."
        )
    targets.shared_keys = set(held["key"].drop(index=list(going))) - targets.digests
    return targets


def _rows_of(review_id: str, keys: set[str], held: pd.DataFrame) -> pd.DataFrame:
    """Every version of the review with this id."""
    rows = held[(held["id"] == review_id) & bool(review_id)]
    if not rows["counter"].any():
        return rows
    # Exports that each number their rows from 1 give one id to unrelated reviews.
    if keys:
        return rows[rows["key"].isin(keys)]
    if rows["key"].nunique() > 1:
        raise InputError(
            f"The id '{review_id}' stands for different texts in different exports. Nothing was erased. "
            "List the review's text beside its id."
        )
    return rows
