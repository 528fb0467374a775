"""Which review is which. Repeats, gold, `fuse` and `forget` all decide it here.

A row is known by its source, the kind of id that its source has, its id and its text's key.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from sentivote.keys import text_keys
from sentivote.summaries import InputFile

# Many customers write "Good product". Nobody repeats this many characters by chance.
DISTINCTIVE_CHARACTERS = 50
_MOST_REWRITTEN_SHARE = 0.05
_FEWEST_IDS_TO_JUDGE = 3
_CUSTOMER_COLUMN = re.compile(r"(?i)customer|user|client|buyer|author|reviewer|member|account")
_REVIEW_COLUMN = re.compile(r"(?i)review(?!er)|comment|feedback|tweet")


class IdKind(StrEnum):
    OWN = "own"  # the review's: a second text under it is an edit
    COUNTER = "counter"  # runs from 1, so another export may give it to another review
    CUSTOMER = "customer"  # several reviews share it
    NONE = "none"  # our row number


NUMBERED = [IdKind.OWN, IdKind.COUNTER]


def id_kind(column: str | None, rows: pd.DataFrame) -> IdKind:
    """Of one source, from its id column's name and its rows' `id`, `key` and, if known, `text`."""
    if column is None:
        return IdKind.NONE
    rows = rows[rows["id"] != ""]
    versions = rows[rows["id"].duplicated(keep=False)].drop_duplicates(["id", "key"])
    rewritten = versions["id"].duplicated().to_numpy(copy=True)
    if "text" in versions:  # a customer who adds to a review has edited it
        earlier = versions.groupby("id")["text"].shift()[rewritten].str.rstrip(".!")
        rewritten[rewritten] = [
            old.count(" ") < 2 or old not in new
            for old, new in zip(earlier, versions["text"][rewritten], strict=True)
        ]
    joined_exports = {1, 2, 3} <= set(_numbers(versions["id"][rewritten]))
    too_many_for_edits = rewritten.sum() >= max(_FEWEST_IDS_TO_JUDGE, _MOST_REWRITTEN_SHARE * len(rows))
    is_customers = too_many_for_edits or _CUSTOMER_COLUMN.search(column)
    if joined_exports or (is_customers and not _REVIEW_COLUMN.search(column)):
        return IdKind.CUSTOMER
    return IdKind.COUNTER if _is_run(rows["id"], from_one=True) else IdKind.OWN


def identities(
    table: pd.DataFrame, files: Sequence[InputFile] = (), id_column: str | None = "id"
) -> pd.DataFrame:
    """The `id`, `key`, `source` and `kind` of reviews as read or as stored, with any text and other keys.

    `files` describe their sources in order; without them, they are of one source. Where a file's kind of id
    was not recorded, it is decided now, and `id_column` is the first file's.
    """
    rows = table[["id"]].astype("str").assign(key="")
    for name in ("key", "text", "former_keys", "part_keys"):
        if stored := [column for column in (f"_{name}", name) if column in table]:
            rows[name] = table[stored[0]].fillna("")
    rows = rows.reset_index(drop=True).replace({"key": {text_keys([""])[0]: ""}})
    position = table["_row"].to_numpy() if "_row" in table else np.arange(len(table))
    rows["source"] = np.searchsorted(np.cumsum([file["rows"] for file in files[:-1]]), position, "right")
    kinds: list[str | None] = [file.get("ids") for file in files] or [None]
    for source in (source for source, kind in enumerate(kinds) if kind is None):
        own = (rows["source"] == source).to_numpy()
        row_numbers = (rows["id"][own] == (position[own] + 1).astype(str)).all() and (source or not id_column)
        kinds[source] = id_kind(None if row_numbers else id_column or "id", rows[own])
    rows["kind"] = pd.Series(pd.array(kinds, dtype="str").take(rows["source"])).where(
        rows["id"] != "", IdKind.NONE
    )
    return rows


def same_numbering(agree: Mapping[str, bool], both_counters: bool) -> bool:
    """Whether two sources give an id to the same review. `agree` says if a shared id's texts are equal."""
    if agree and 2 * sum(agree.values()) >= len(agree):
        return True
    # Codes and scattered numbers do not meet by chance; runs of numbers do.
    return not (both_counters or (len(agree) >= _FEWEST_IDS_TO_JUDGE and _is_run(pd.Series(list(agree)))))


def numberings(rows: pd.DataFrame) -> pd.Series:
    """A number for each row, equal for the sources whose ids mean the same reviews."""
    numbered = rows[rows["kind"].isin(NUMBERED)]
    groups: list[pd.DataFrame] = []
    numbers = {}
    for source, own in numbered[numbered["id"].duplicated(keep=False)].groupby("source"):
        own = own[["id", "key", "kind"]]
        number = next((at for at, group in enumerate(groups) if _numbered_alike(own, group)), len(groups))
        groups[number : number + 1] = [pd.concat([*groups[number : number + 1], own]).drop_duplicates()]
        numbers[source] = number
    return rows["source"].map(numbers).fillna(0).astype(int)


def _numbered_alike(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    pairs = ours.merge(theirs, on="id")
    agree = (pairs["key_x"] == pairs["key_y"]).groupby(pairs["id"]).any().to_dict()
    return same_numbering(
        agree, bool(agree) and (pairs[["kind_x", "kind_y"]] == IdKind.COUNTER).all(axis=None)
    )


def review_numbers(rows: pd.DataFrame) -> pd.Series:
    """A number for each row, equal for the copies and versions of one review."""
    numbered = rows["kind"].isin(NUMBERED)
    parts = [numberings(rows).where(numbered, -1), rows["id"], rows["key"].where(~numbered, "")]
    return rows.groupby(parts, sort=False).ngroup()


def other_keys(rows: pd.DataFrame, column: str) -> pd.Series:
    """The keys listed in a column, indexed by row."""
    listed = rows[column] if column in rows else pd.Series(dtype="str")
    return listed[listed != ""].str.split().explode().astype("str")


def earlier_keys(rows: pd.DataFrame) -> pd.Series:
    """Of staged or stored rows, the other keys that their votes and corrections may be under."""
    return pd.concat([other_keys(rows, "_former_keys"), other_keys(rows, "_shortened_key")])


def part_keys(rows: pd.DataFrame) -> pd.Series:
    """The keys of parts of each row's text, such as the body below a title, indexed by row."""
    texts = rows["text"] if "text" in rows else pd.Series(dtype="str")
    bodies = texts[texts.str.contains("\n", regex=False)].str.replace(r"^.*\n", "", regex=True)
    return pd.concat([other_keys(rows, "part_keys"), pd.Series(text_keys(bodies), bodies.index, "str")])


@dataclass(frozen=True)
class Matches:
    """`pairs` has an `entry` of the list, a `row` that it means, and whether that has the `same_text`."""

    pairs: pd.DataFrame
    ambiguous: list[str]  # ids that stand for several reviews, and so matched none


def match(listed: pd.DataFrame, rows: pd.DataFrame, strict: bool = False) -> Matches:
    """Find listed reviews among `rows`, which are `identities`.

    `listed` has `entry`, `id`, `key` and `distinctive`, with "" for what an entry lacks, and a line for each
    way to read an entry's text. With `strict`, for what cannot be undone, a row number is no id, and a text
    beside an unknown id must be distinctive, and one review's.
    """
    listed = listed.assign(id=_as_spelt_in(listed["id"], rows["id"]))
    named = rows[rows["id"].isin(listed["id"]) | rows["id"].duplicated(keep=False)]
    named = named.assign(row=named.index, review=review_numbers(named))
    whole = _with_keys(listed, pd.concat([rows["key"], other_keys(rows, "former_keys")]))
    partly = _with_keys(listed, part_keys(rows))
    by_id = (
        listed[listed["id"] != ""].merge(named.drop(columns="key"), on="id").drop_duplicates(["entry", "row"])
    )
    by_id["same_text"] = _pairs(by_id).isin(_pairs(pd.concat([whole, partly])))
    confirmed = by_id.merge(by_id.loc[by_id["same_text"], ["entry", "review"]].drop_duplicates())

    # Where the listed text is not the row's, the review was edited, or the list is numbered another way.
    agree = by_id[by_id["key"] != ""].groupby("id")["same_text"].any()
    texts_are_here = 2 * whole["entry"].nunique() > listed["entry"].nunique()
    list_agrees = not strict and len(agree) > 0 and agree.mean() >= 0.5
    own = (by_id["kind"] == IdKind.OWN) & (not texts_are_here or same_numbering(agree.to_dict(), False))
    trusted = (own | list_agrees | (by_id["key"] == "")) & ((by_id["kind"] != IdKind.NONE) | (not strict))
    by_id = by_id[trusted & ~by_id["entry"].isin(confirmed["entry"])]
    variety = named.loc[by_id["row"], ["review", "key"]].groupby(by_id["entry"].to_numpy()).nunique()
    unclear = by_id["entry"].isin(variety.index[(variety > 1).all(axis=1)])
    found = pd.concat([confirmed, by_id[~unclear]])

    ids_say_nothing = not strict and (not list_agrees and by_id.empty)
    texts = pd.concat([whole, partly[partly["distinctive"]]])
    sharing = rows.loc[texts["row"]].assign(entry=texts["entry"].to_numpy()).query("kind != 'none'")
    ids_a_text = sharing.groupby(["entry", "source"])["id"].nunique()
    is_stock = texts["entry"].isin(ids_a_text[ids_a_text > 1].index.get_level_values("entry"))
    by_text = texts[(texts["id"] == "") | (texts["distinctive"] & ~is_stock) | ids_say_nothing]
    pairs = pd.concat([found, by_text[~by_text["entry"].isin(found["entry"])].assign(same_text=True)])
    ambiguous = by_id["id"][unclear & (by_id["key"] == "")].unique().tolist()
    return Matches(
        pairs[["entry", "row", "same_text"]].drop_duplicates(["entry", "row"]).reset_index(drop=True),
        ambiguous,
    )


def listing(ids: Any, texts: pd.Series | None = None) -> pd.DataFrame:
    """The `listed` of `match`, an entry for each id and text."""
    listed = pd.DataFrame({"id": pd.array(ids, dtype="str"), "key": "", "distinctive": False})
    if texts is not None:
        listed["key"] = pd.Series(text_keys(texts), dtype="str").where((texts != "").to_numpy(), "")
        listed["distinctive"] = (texts.str.len() >= DISTINCTIVE_CHARACTERS).to_numpy()
    return listed.assign(entry=listed.index)


def _with_keys(listed: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
    return listed[listed["key"] != ""].merge(pd.DataFrame({"row": keys.index, "key": keys.array}), on="key")


def _pairs(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[["entry", "row"]])


def _as_spelt_in(ids: pd.Series, known: pd.Series) -> pd.Series:
    """A spreadsheet drops the zeros of 007. Put them back wherever that confuses no two ids."""
    if ids.isin(known).all():
        return ids
    theirs, ours = known.drop_duplicates(), ids.drop_duplicates()
    bare_theirs, bare_ours = _without_zeros(theirs), _without_zeros(ours)
    usable = bare_theirs.isin(bare_ours) & ~bare_theirs.duplicated(keep=False)
    respelt = bare_ours.map(theirs[usable].set_axis(bare_theirs[usable])).set_axis(ours)
    return ids.map(respelt[~bare_ours.duplicated(keep=False).to_numpy()]).astype("str").fillna(ids)


def _without_zeros(ids: pd.Series) -> pd.Series:
    padded = ids.str.startswith("0") | ids.str.endswith(".0")
    return ids.mask(padded, ids[padded].str.replace(r"^0*(\d+)(?:\.0)?$", r"\1", regex=True))


def _numbers(ids: pd.Series) -> pd.Series:
    """The number that each id ends in, as in 17 or R-17; NaN if none."""
    digits = ids.str.replace(r"^.*[^0-9]", "", regex=True).str[-15:]
    return digits.where(digits != "").astype("int64[pyarrow]").astype(float)


def _is_run(ids: pd.Series, from_one: bool = False) -> bool:
    """Whether the ids are a run of numbers, with at most half of them left out."""
    numbers = _numbers(ids)
    if numbers.empty or numbers.isna().any():
        return False
    return bool(
        numbers.max() - numbers.min() < 2 * numbers.nunique() and (not from_one or numbers.min() <= 1)
    )
