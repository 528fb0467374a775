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
from sentivote.keys import text_keys
from sentivote.sentiment import Mask
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import REPLACED_PREFIX


def review_digests(ids: pd.Series, keys: pd.Series) -> list[str]:
    return text_keys(ids + "\0" + keys)


def id_digests(ids: pd.Series) -> list[str]:
    return text_keys(ids + "\0")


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
