"""`forget`: erase reviews from the workspace, and say who else has seen them."""

from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import Source, names, read_reviews, read_table
from sentivote.settings import Settings
from sentivote.store import erasure, runs
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace
from sentivote.trainers import load_model

# Texts shorter than this, under several ids, are several customers' words and not one review's copies.
_STOCK_PHRASE_CHARACTERS = 50


def forget(source: Source, settings: Settings) -> dict[str, Any]:
    workspace = Workspace(settings.workspace)
    workspace.require()
    listed = _listed(source, settings)
    with workspace.writing() as ledger:
        snapshots = [Snapshot.open(path) for path in workspace.snapshot_paths()]
        held = _held(snapshots, workspace, ledger)
        targets, not_found = _targets(listed, held)
        if targets.empty:
            raise InputError(
                f"None of the listed ids ({names.quoted(listed['id'], 3)}) is in {workspace.path}. "
                "Row numbers do not count as ids; for reviews without an id, list their text."
            )
        shared = _shared_with_other_customers(targets, held)
        keys = set(targets["key"])
        summary: dict[str, Any] = {
            "reviews": len(listed) - len(not_found),
            "not_found": not_found,
            "services": erasure.services_that_saw(ledger, keys),
            "models": _models_that_saw(ledger, sorted(keys)),
        }
        digests = erasure.review_digests(targets["id"][shared], targets["key"][shared])
        erasure.erase_from_ledger(ledger, set(targets["key"][~shared]), digests)
        erased = {snapshot.name: erasure.erase_from_snapshot(ledger, snapshot) for snapshot in snapshots}
        for path in workspace.all_staged_reviews():
            erasure.erase_from_staged(ledger, path)
    return summary | {"snapshots": {name: rows for name, rows in erased.items() if rows}}


def _listed(source: Source, settings: Settings) -> pd.DataFrame:
    """`id` and `key` of each review to forget; one of the two may be missing."""
    table = read_table(source, settings.encoding)
    id_columns = [settings.id] if settings.id in table else names.best_named(table, names.ID_TIERS)
    if id_columns and len(table.columns) == 1:
        ids = table[id_columns[0]].str.strip()
        return pd.DataFrame({"id": ids[ids != ""], "key": pd.NA}, dtype="str").drop_duplicates()
    reviews = read_reviews(source, settings.model_copy(update={"rating": "none", "scale": None}))
    rows = reviews.table
    listed = pd.DataFrame(
        {"id": rows["id"] if reviews.layout.id else pd.NA, "key": rows["key"].where(rows["text"] != "")},
        dtype="str",
    )
    return listed.dropna(how="all").drop_duplicates()


def _held(snapshots: list[Snapshot], workspace: Workspace, ledger: Ledger) -> pd.DataFrame:
    """Each review in the workspace: `id` (missing where it is only a row number), `key` and `length`."""
    columns = ["id", "_key", "text"]

    def described(table: pd.DataFrame, layout: dict[str, Any]) -> pd.DataFrame:
        ids = table["id"] if layout["id"] else pd.NA
        return pd.DataFrame({"id": ids, "key": table["_key"]}, dtype="str").assign(
            length=table["text"].str.len()
        )

    tables = [described(snapshot.read(columns), snapshot.manifest["layout"]) for snapshot in snapshots]
    for run in runs.open_runs(ledger):
        tables.append(
            described(
                pd.read_parquet(workspace.staged_reviews(run.id), columns=columns), run.request["layout"]
            )
        )
    return pd.concat(
        [described(pd.DataFrame(columns=columns, dtype="str"), {"id": None}), *tables]
    ).drop_duplicates()


def _targets(listed: pd.DataFrame, held: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The `id` and `key` of all that goes, and the ids that were listed alone and match nothing."""
    ids = listed["id"][listed["key"].isna()]
    found = held.loc[held["id"].isin(ids), ["id", "key"]]
    targets = pd.concat([listed[listed["key"].notna()], found], ignore_index=True)
    return targets, ids[~ids.isin(found["id"])].tolist()


def _shared_with_other_customers(targets: pd.DataFrame, held: pd.DataFrame) -> pd.Series:
    """Where only the row goes: its id singles it out, and its words are also someone else's."""
    alike = held[held["key"].isin(targets["key"])].merge(
        targets.drop_duplicates(), how="left", indicator=True
    )
    singled_out = alike[(alike["_merge"] == "both") & alike["id"].notna()]
    others = alike[(alike["_merge"] == "left_only") & (alike["length"] < _STOCK_PHRASE_CHARACTERS)]
    unnamed = pd.concat([targets, alike]).loc[lambda rows: rows["id"].isna(), "key"]
    blank = alike["key"][alike["length"] == 0]
    keys = (set(singled_out["key"]) & set(others["key"])) - set(unnamed) | set(blank)
    return targets["key"].isin(keys)


def _models_that_saw(ledger: Ledger, keys: list[str]) -> list[str]:
    """A model that can no longer be opened is listed too, since it cannot be cleared."""

    def saw(folder: str) -> bool:
        try:
            return bool(load_model(Path(folder)).saw(keys).any())
        except InputError:
            return True

    return [folder for folder, _ in ledger.models() if saw(folder)]
