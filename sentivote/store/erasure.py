"""Erasing reviews from a workspace, and keeping them out of it.

The ledger bars a review by up to three hashes: of its text, unless other customers might write the very same
words ("Good"); of its id and text together; and of its id, unless that may be a mere row counter.
"""

import shutil
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.files import DRAFT_PREFIX, published
from sentivote.sentiment import Mask
from sentivote.store import runs
from sentivote.store.forget_targets import HELD_COLUMNS, Targets, id_digests, review_digests
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.store.spending import labelers_paid_by
from sentivote.store.workspace import REPLACED_PREFIX, Workspace


class Erasure:
    """A request to forget, found in the workspace but not yet carried out."""

    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self._workspace, self._ledger = workspace, ledger
        self._snapshots = [Snapshot.open(path) for path in workspace.snapshot_paths()]
        self._staged = [(run, workspace.read_staged(run.id, HELD_COLUMNS)) for run in runs.open_runs(ledger)]
        self.tables = [(one.read(HELD_COLUMNS), one.manifest["layout"]) for one in self._snapshots]
        self.tables += [(table, run.request["layout"]) for run, table in self._staged]

    def services(self, targets: Targets) -> list[str]:
        services = set(services_that_saw(self._ledger, targets.keys))
        for run, table in self._staged:
            # A killed run leaves no record of the texts that were in flight.
            if run.state == runs.State.UNFINISHED and table["_key"].isin(targets.keys).any():
                services.update(labelers_paid_by(self._ledger, run.id))
        return sorted(services)

    def erase(self, targets: Targets) -> dict[str, int]:
        """Returns how many rows each snapshot lost."""
        erase_from_ledger(self._ledger, targets.keys - targets.shared_keys, targets.digests)
        erased = {one.name: erase_from_snapshot(self._ledger, one) for one in self._snapshots}
        for path in self._workspace.all_staged_reviews():
            erase_from_staged(self._ledger, path)
        return {name: rows for name, rows in erased.items() if rows}


def is_forgotten(ledger: Ledger, ids: pd.Series, keys: pd.Series) -> Mask:
    barred = [digest for (digest,) in ledger.rows("SELECT digest FROM forgotten")]
    if not barred:
        return np.zeros(len(ids), bool)
    return np.asarray(
        np.any(
            [pd.Index(hashes).isin(barred) for hashes in (keys, review_digests(ids, keys), id_digests(ids))],
            axis=0,
        )
    )


def services_that_saw(ledger: Ledger, keys: Collection[str]) -> list[str]:
    """The labelers off this machine that were asked about any of these texts."""
    asked = "SELECT 1 FROM answers WHERE labeler = ? AND key = ?"
    services = ledger.rows("SELECT id, name FROM labelers WHERE remote")
    return sorted(
        {name for service, name in services if any(ledger.rows(asked, service, key) for key in keys)}
    )


def erase_from_ledger(ledger: Ledger, keys: Collection[str], digests: Collection[str]) -> None:
    """Delete all that is filed under the text `keys`, and bar the reviews of `digests`."""
    each_key = [(key,) for key in keys]
    with ledger.transaction() as connection:
        connection.executemany("REPLACE INTO forgotten VALUES (?)", [(one,) for one in digests])
        connection.executemany(
            "DELETE FROM answers WHERE labeler IN (SELECT id FROM labelers) AND key = ?", each_key
        )
        connection.executemany("DELETE FROM corrections WHERE key = ?", each_key)
        connection.executemany("DELETE FROM samples WHERE key = ?", each_key)
    # Deleted rows linger in free pages and in the write-ahead log.
    ledger.rows("VACUUM")
    ledger.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def erase_from_snapshot(ledger: Ledger, snapshot: Snapshot) -> int:
    """Rewrite a snapshot without its forgotten rows. Returns how many it held."""
    table = snapshot.read()
    forgotten = is_forgotten(ledger, table["id"], table["_key"])
    if not forgotten.any():
        return 0
    manifest = snapshot.manifest | {"forgotten": snapshot.manifest.get("forgotten", 0) + int(forgotten.sum())}
    rewritten = snapshot.path.with_name(DRAFT_PREFIX + snapshot.name)
    Snapshot.publish(rewritten, table[~forgotten], manifest)
    # A folder cannot be swapped in one step. After a kill between these, the workspace puts the old one back.
    replaced = snapshot.path.rename(snapshot.path.with_name(REPLACED_PREFIX + snapshot.name))
    rewritten.rename(snapshot.path)
    shutil.rmtree(replaced)
    return int(forgotten.sum())


def erase_from_staged(ledger: Ledger, path: Path) -> None:
    table = pd.read_parquet(path)
    with published(path) as draft:
        table[~is_forgotten(ledger, table["id"], table["_key"])].to_parquet(draft, index=False)
