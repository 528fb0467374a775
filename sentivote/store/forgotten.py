"""Keeps forgotten reviews out of a workspace, by hashes alone.

A review is barred by its text, unless other customers might write the very same words; by its id and text
together; and by its id. Another export may give that id to a stranger, so it is stored with the hashes of
the reviews numbered next to it, and holds only where they show the same numbering. The text of a review
that was named by its id is barred only elsewhere, where ids cannot tell it from a stranger's.
"""

import json
from collections.abc import Iterable

import numpy as np
import pandas as pd

from sentivote.identity import NUMBERED, IdKind, other_keys, same_numbering
from sentivote.keys import text_keys
from sentivote.sentiment import Mask
from sentivote.store.ledger import Ledger

NEIGHBOURS = 8  # on either side


def digests(ids: pd.Series, keys: pd.Series | str = "") -> pd.Series:
    """Of ids, or of ids with their texts' keys."""
    return pd.Series(text_keys(ids + "\0" + keys), ids.index, "str")


def in_id_order(ids: pd.Series) -> pd.Index:
    distinct = pd.Index(ids.unique()).sort_values()
    return distinct[np.argsort(distinct.str.len(), kind="stable")]


def bar(ledger: Ledger, hashes: Iterable[str]) -> None:
    """Bar keys, or the digests of real ids with keys, in any source."""
    ledger.write("REPLACE INTO forgotten VALUES (?)", [(one,) for one in hashes])


def bar_by_id(ledger: Ledger, gone: pd.DataFrame, numbering: pd.DataFrame) -> None:
    """Bar the rows `gone` wherever reviews are numbered as in `numbering`. Both are identities."""
    # A row number says nothing without its text.
    _bar_in(numbering, ledger, gone, digests(gone["id"], gone["key"].where(gone["kind"] == IdKind.NONE, "")))


def bar_texts_by_id(ledger: Ledger, gone: pd.DataFrame, numbering: pd.DataFrame) -> None:
    """Bar the texts of the rows `gone`, but not where reviews are numbered as in `numbering`."""
    _bar_in(numbering, ledger, gone, gone["key"])


def _bar_in(numbering: pd.DataFrame, ledger: Ledger, gone: pd.DataFrame, barred: pd.Series) -> None:
    order = in_id_order(pd.concat([gone["id"], numbering["id"]]))
    places = pd.Series(order.get_indexer(numbering["id"]), numbering.index).sort_values()
    numbering = numbering.loc[places.index].drop_duplicates(["id", "key"])
    places = places[numbering.index].to_numpy()
    pairs = list(zip(digests(numbering["id"]), digests(numbering["id"], numbering["key"]), strict=True))
    with ledger.transaction():
        for digest, kind, place in zip(barred, gone["kind"], order.get_indexer(gone["id"]), strict=True):
            first, last = np.searchsorted(places, [place - NEIGHBOURS, place + NEIGHBOURS + 1])
            neighbours = json.dumps(sorted(pairs[first:last]))
            ledger.rows("REPLACE INTO forgotten_ids VALUES (?, ?, ?)", digest, kind != IdKind.OWN, neighbours)


def is_forgotten(ledger: Ledger, rows: pd.DataFrame) -> Mask:
    """Of these identities."""
    barred = [digest for (digest,) in ledger.rows("SELECT digest FROM forgotten")]
    by_id = pd.DataFrame(
        ledger.rows("SELECT * FROM forgotten_ids"), columns=["digest", "counter", "neighbours"]
    )
    forgotten = np.zeros(len(rows), bool)
    if not barred and by_id.empty:
        return forgotten
    keys = pd.concat([rows["key"], other_keys(rows, "former_keys"), other_keys(rows, "part_keys")])
    lines = (
        rows.loc[keys.index, ["id", "source", "kind"]]
        .assign(row=keys.index, key=keys.array)
        .reset_index(drop=True)
    )
    lines = lines.assign(of_id=digests(lines["id"]), of_review=digests(lines["id"], lines["key"]))
    is_real = lines["kind"] != IdKind.NONE
    anywhere = (
        lines["key"].isin(barred)
        | (is_real & (lines["of_review"].isin(barred) | lines["of_id"].isin(barred)))
        | ((lines["kind"] != IdKind.CUSTOMER) & digests(lines["key"], IdKind.CUSTOMER).isin(barred))
    )
    forgotten[lines["row"][anywhere]] = True

    of_id = lines["of_id"].where(is_real, lines["of_review"])
    either = pd.concat([lines.assign(digest=digest)[~anywhere] for digest in (of_id, lines["key"])])
    for source, suspects in either.merge(by_id, on="digest").groupby("source"):
        own = lines[lines["source"] == source]
        ids, reviews = dict(zip(own["of_id"], own["id"], strict=True)), set(own["of_review"])
        for one in suspects.itertuples():
            neighbours = json.loads(one.neighbours)
            agree: dict[str, bool] = {}
            for of_id, of_review in neighbours:
                if of_id in ids:
                    agree[ids[of_id]] = agree.get(ids[of_id], False) or of_review in reviews
            if one.digest == one.key:
                ids_tell = one.kind in NUMBERED and same_numbering(agree, one.kind == IdKind.COUNTER)
                forgotten[one.row] |= not ids_tell
                continue
            # Where exports were joined in one file, a counter alone would bar a stranger too.
            is_one_review = (
                one.kind in NUMBERED or not one.counter or [one.of_id, one.of_review] in neighbours
            )
            both_counters = one.counter and one.kind != IdKind.OWN
            forgotten[one.row] |= is_one_review and same_numbering(agree, both_counters)
    return forgotten
