"""Erasing reviews from a workspace. Each step can be repeated, so an interrupted erasure is run again."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.files import DRAFT_PREFIX, published
from sentivote.identity import (
    DISTINCTIVE_CHARACTERS,
    NUMBERED,
    IdKind,
    match,
    numberings,
    other_keys,
    part_keys,
)
from sentivote.keys import text_keys
from sentivote.store import runs
from sentivote.store.forgotten import (
    NEIGHBOURS,
    bar,
    bar_by_id,
    bar_texts_by_id,
    digests,
    in_id_order,
    is_forgotten,
)
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot, identities_of
from sentivote.store.workspace import REPLACED_PREFIX, Workspace

_FOUND = ("", "")  # among the recipients of a review, says only that it was here


@dataclass(frozen=True)
class Erased:
    """`recipients` are the kind ("service" or "model") and name of all that saw the reviews."""

    not_found: list[int]  # entries of the list
    rows_by_snapshot: dict[str, int]
    recipients: set[tuple[str, str]]


class Erasure:
    """The reviews of a list, found in the workspace. Nothing changes until `carry_out`.

    `listed` is an `identity.listing`. `damaged` gathers the messages on what could not be read.
    """

    def __init__(self, workspace: Workspace, ledger: Ledger, listed: pd.DataFrame) -> None:
        self._workspace, self._ledger, self._listed = workspace, ledger, listed
        self.damaged: dict[str, None] = {}
        # The ledger knows texts of runs that left no snapshot.
        answered = pd.array([key for key in set(listed["key"]) if self._labelers_asked(key)], dtype="str")
        held = [pd.DataFrame({"id": "", "key": answered, "text": "", "source": 0, "kind": IdKind.NONE})]
        sources = 1
        for _, _, rows in self._tables():
            held.append(self._near_the_list(rows.assign(source=rows["source"] + sources)))
            sources += max(rows["source"].unique(), default=0) + 1
        self._held = pd.concat(held, ignore_index=True).fillna("")

        matches = match(listed, self._held, strict=True)
        found = self._held.loc[matches.pairs["row"]].assign(entry=matches.pairs["entry"].to_numpy())
        self._earlier = {
            entry: seen for entry, digest in _request_digests(listed) if (seen := self._recipients(digest))
        }
        # An id that was forgotten once, and now names a review that is not barred, has passed to a stranger.
        repeated = listed["entry"][(listed["key"] == "") & listed["entry"].isin(list(self._earlier))]
        reused = found["entry"].isin(repeated) & ~is_forgotten(ledger, self._held)[found.index]
        if ambiguous := [*matches.ambiguous, *found["id"][reused].unique()]:
            raise InputError(
                f"{len(ambiguous):,} of the listed ids each stand for different texts, as when exports are "
                "each numbered from 1. Nothing was erased. List the review's text beside its id.",
                cells=f"They are {', '.join(map(repr, ambiguous[:5]))}.",
            )
        by_text = found["entry"].isin(listed["entry"][listed["id"] == ""]) & ~found["id"].isin(
            listed["id"][listed["key"] == ""]
        )
        self._found = found.assign(by_id=~by_text & (found["id"] != ""))
        keys = pd.concat(
            [found["key"], *(other_keys(self._held, name) for name in ("former_keys", "part_keys"))]
        )
        self._keys = found[["entry"]].join(keys.rename("key")).drop_duplicates()
        self.keys: list[str] = sorted(set(self._keys["key"]))

    @property
    def entries_known(self) -> set[int]:
        """Those that name a review which is here, or was erased before."""
        return {*self._found["entry"], *self._earlier}

    def carry_out(self, models: Mapping[str, Collection[str]]) -> Erased:
        """`models` has, for each model's folder, those of `keys` that it was trained on."""
        recipients = {entry: set(seen) for entry, seen in self._earlier.items()}
        for entry, key in zip(self._keys["entry"], self._keys["key"], strict=True):
            recipients.setdefault(entry, {_FOUND}).update(
                (("service", name) for name, remote in self._labelers_asked(key) if remote),
                (("model", folder) for folder, keys in models.items() if key in keys),
            )
        with self._ledger.transaction():
            self._bar(unknown=self._listed[~self._listed["entry"].isin(list(recipients))])
            # The answers that show who saw a review are about to go, so the names are kept.
            found = self._found
            by_real_id = found[found["by_id"] & (found["kind"] != IdKind.NONE)]
            forms = [self._listed, found, found.assign(id=""), by_real_id.assign(key="")]
            for entry, digest in _request_digests(pd.concat(forms)):
                for kind, name in recipients.get(entry, ()):
                    self._ledger.rows("REPLACE INTO erasures VALUES (?, ?, ?)", digest, kind, name)
        not_found = sorted(set(self._listed["entry"]) - recipients.keys())
        return Erased(
            not_found, self._erase() if recipients else {}, set().union(*recipients.values()) - {_FOUND}
        )

    def _bar(self, unknown: pd.DataFrame) -> None:
        """Reviews that are not here yet are barred too, where that can touch no one else's."""
        ledger, held, found = self._ledger, self._held, self._found
        unknown = unknown[unknown["distinctive"] & ~unknown["key"].isin(held["key"])]
        bar(ledger, unknown["key"].where(unknown["id"] == "", digests(unknown["id"], unknown["key"])))
        bar_texts_by_id(ledger, unknown[unknown["id"] != ""].assign(kind=IdKind.OWN), held[:0])

        # A site may offer stock sentences of any length. Then other reviews, with ids, have the same text.
        others = held.drop(found.index).merge(found, on="key", suffixes=("", "_found"))
        both_own = (others["kind"] == IdKind.OWN) & (others["kind_found"] == IdKind.OWN)
        same_export = (others["kind"] != IdKind.NONE) & (others["source"] == others["source_found"])
        is_stock = found["key"].isin(others["key"][both_own | same_export])
        distinctive = (found["text"].str.len() >= DISTINCTIVE_CHARACTERS) & ~is_stock
        has_id = found["by_id"] & (found["kind"] != IdKind.NONE)
        former = other_keys(found[~found["by_id"] | distinctive], "former_keys")
        # What is left of a listed text without the site's sentences may be anyone's "Good".
        is_listed = ~found["by_id"] & (
            found["key"].isin(self._listed["key"]) | ~found.index.isin(former.index)
        )
        keys = pd.concat([found["key"][(is_listed | distinctive) & (found["key"] != "")], former])
        bar(ledger, keys[~keys.index.isin(found.index[has_id])])
        texts = found.loc[has_id, ["id", "kind"]].join(keys.rename("key"), how="inner")
        bar(ledger, digests(texts["key"][texts["kind"] == IdKind.CUSTOMER], IdKind.CUSTOMER))

        found = found[found["by_id"]]
        customers = found[found["kind"] == IdKind.CUSTOMER]
        bar(ledger, digests(customers["id"], customers["key"]))
        bar(ledger, digests(texts["id"], texts["key"])[(texts["kind"] == IdKind.CUSTOMER).to_numpy()])
        held = held[held["kind"] != IdKind.CUSTOMER]
        numbering = numberings(held).where(held["kind"].isin(NUMBERED), -1 - held["source"])
        for _, rows in held.groupby(numbering):
            if len(gone := rows[rows.index.isin(found.index)].drop_duplicates(["id", "key"])):
                bar_by_id(ledger, gone, rows)
                bar_texts_by_id(ledger, texts[texts.index.isin(rows.index)], rows)

    def _erase(self) -> dict[str, int]:
        """The ledger goes first: only the rows show which of its keys to delete."""
        keys, staying, masks = set(self.keys), set(), {}
        for place, _, rows in self._tables():
            masks[place.name] = is_forgotten(self._ledger, rows)
            rows = rows[~masks[place.name]]
            remaining = pd.concat([rows["key"], other_keys(rows, "former_keys")])
            staying.update(remaining[remaining.isin(keys)])
        erase_from_ledger(self._ledger, keys - staying)

        erased = {}
        for place, table, _ in self._tables():
            if not (forgotten := masks[place.name]).any():
                continue
            if isinstance(place, Snapshot):
                erased[place.name] = int(forgotten.sum())
                _rewrite(place, table[~forgotten], erased[place.name])
            else:
                with published(place) as draft:
                    table[~forgotten].to_parquet(draft, index=False)
        return erased

    def _tables(self) -> Iterator[tuple[Snapshot | Path, pd.DataFrame, pd.DataFrame]]:
        """Each place that holds reviews, with its rows and their identities."""
        for path in self._workspace.snapshot_paths():
            try:
                snapshot = Snapshot.open(path)
                yield snapshot, snapshot.table, snapshot.identities()
            except InputError as error:
                self.damaged[str(error)] = None
        for run in runs.open_runs(self._ledger):
            try:
                if (path := self._workspace.staged_reviews(run.id)).is_file():
                    table = self._workspace.read_staged(run.id)
                    yield path, table, identities_of(table, run.request)
            except InputError as error:
                self.damaged[str(error)] = None

    def _near_the_list(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows that an entry could mean, others with their texts, and those numbered next to them."""
        meant = match(self._listed.assign(key=""), rows.assign(key="")).pairs["row"]
        keys = pd.concat([rows["key"], other_keys(rows, "former_keys"), part_keys(rows)])
        meant = rows.loc[[*meant, *keys.index[keys.isin(self._listed["key"])]]]
        order = in_id_order(rows["id"])
        near = order.get_indexer(meant["id"].unique())[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
        return rows[
            rows["id"].isin(order[near.ravel().clip(0, len(order) - 1)]) | rows["key"].isin(meant["key"])
        ]

    def _labelers_asked(self, key: str) -> list[tuple[str, int]]:
        asked = "SELECT 1 FROM answers WHERE labeler = labelers.id AND key = ?"
        return self._ledger.rows(f"SELECT name, remote FROM labelers WHERE EXISTS ({asked})", key)

    def _recipients(self, digest: str) -> set[tuple[str, str]]:
        return set(self._ledger.rows("SELECT kind, name FROM erasures WHERE digest = ?", digest))


def _request_digests(reviews: pd.DataFrame) -> Iterator[tuple[int, str]]:
    reviews = reviews[(reviews["id"] != "") | (reviews["key"] != "")].drop_duplicates(["entry", "id", "key"])
    return zip(reviews["entry"], text_keys("erased\0" + reviews["id"] + "\0" + reviews["key"]), strict=True)


def erase_from_ledger(ledger: Ledger, keys: Collection[str]) -> None:
    """Delete all that is filed under these texts."""
    each_key = [(key,) for key in keys]
    with ledger.transaction() as connection:
        for table in ("answers", "vectors"):
            query = f"DELETE FROM {table} WHERE labeler IN (SELECT id FROM labelers) AND key = ?"
            connection.executemany(query, each_key)
        connection.executemany("DELETE FROM corrections WHERE key = ?", each_key)
        connection.executemany("DELETE FROM samples WHERE key = ?", each_key)
    # Deleted rows linger in free pages and in the write-ahead log.
    ledger.rows("VACUUM")
    ledger.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def _rewrite(snapshot: Snapshot, table: pd.DataFrame, erased: int) -> None:
    manifest = snapshot.manifest | {"forgotten": snapshot.manifest.get("forgotten", 0) + erased}
    # A method may have learned from the erased texts. Whatever needs it fits it to the rows again.
    manifest["consensus"] = manifest["consensus"] | {"state": {}}
    rewritten = snapshot.path.with_name(DRAFT_PREFIX + snapshot.name)
    Snapshot.publish(rewritten, table, manifest)
    # A folder cannot be swapped in one step. After a kill between these, the workspace puts the old one back.
    replaced = snapshot.path.rename(snapshot.path.with_name(REPLACED_PREFIX + snapshot.name))
    rewritten.rename(snapshot.path)
    shutil.rmtree(replaced)
