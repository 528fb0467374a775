"""`forget`."""

from itertools import compress
from pathlib import Path

import pandas as pd
from typing_extensions import TypedDict

from sentivote.api.verbs import verb, with_summary
from sentivote.errors import InputError
from sentivote.identity import listing, other_keys
from sentivote.reviews import Source, as_written, names, read_reviews, read_table
from sentivote.reviews.cells import review_text
from sentivote.reviews.texts import misread_keys
from sentivote.settings import Settings
from sentivote.store import runs
from sentivote.store.erasure import Erasure
from sentivote.store.ledger import Ledger
from sentivote.store.workspace import Workspace
from sentivote.trainers import load_model

_LIKE_AN_ID = r"[!-~]*[0-9][!-~]*"


class ForgetSummary(TypedDict):
    reviews: int
    not_found: list[str]
    snapshots: dict[str, int]
    services: list[str]
    models: list[str]
    damaged: list[str]


@verb
def forget(reviews: Source, *, settings: Settings) -> pd.DataFrame:
    """Erase reviews from the workspace for good. Returns the models and services that saw them.

    reviews: a file or DataFrame with their ids, their text or both.
    """
    workspace = Workspace(settings.workspace)
    workspace.require()
    with workspace.writing() as ledger:
        listed = _listed(reviews, settings, workspace, ledger)
        erasure = Erasure(workspace, ledger, listed)
        erased = erasure.carry_out({folder: _seen_by(folder, erasure.keys) for folder, _ in ledger.models()})
    entries = listed.drop_duplicates("entry").set_index("entry")
    missed = entries.loc[erased.not_found]
    not_found = [one.id or f"row {one.Index + 1}" for one in missed.itertuples() if one.Index >= 0]
    if len(missed) == len(entries):
        raise InputError(
            "The workspace has none of the listed reviews, so nothing was erased. Check them against a "
            "labels file. Row numbers do not count as ids; for reviews without an id, list their text. "
            + " ".join(erasure.damaged),
            cells=f"Not found: {names.quoted(not_found, 5)}.",
        )
    recipients = sorted(erased.recipients)
    summary = ForgetSummary(
        reviews=len(entries) - len(missed),
        not_found=not_found,
        snapshots=erased.rows_by_snapshot,
        services=[name for kind, name in recipients if kind == "service"],
        models=[name for kind, name in recipients if kind == "model"],
        damaged=list(erasure.damaged),
    )
    return with_summary(pd.DataFrame(recipients, columns=["kind", "name"]), summary)


def _seen_by(model: str, keys: list[str]) -> set[str]:
    """A model that can no longer be opened may have seen them all."""
    try:
        return set(compress(keys, load_model(Path(model)).saw(keys))) if keys else set()
    except InputError:
        return set(keys)


def _listed(source: Source, settings: Settings, workspace: Workspace, ledger: Ledger) -> pd.DataFrame:
    """The request as an `identity.listing`, with its texts read in each way that a run has read texts."""
    layouts = [run.request["layout"] for run in runs.all_runs(ledger)]
    table = read_table(source, settings.encoding)
    id_names = [settings.id, *(layout["id"] for layout in layouts), *names.best_named(table, names.ID_TIERS)]
    id_column = next((name for name in id_names if name in table), None)
    ways = {tuple(layout["text"]) for layout in layouts if set(layout["text"]) <= set(table)}
    has_text = settings.text or names.best_named(table, names.TEXT_TIERS)
    if table.shape[1] == 1 and not (id_column or ways or has_text):
        # A bare list, whose first line may have been taken for a header.
        lines = review_text(pd.Series([table.columns[0], *table.iloc[:, 0]]))
        listed = _ids_or_texts(lines, workspace, ledger)
        return listed.assign(entry=listed["entry"] - 1)

    # Beside ids, a column of some other name is as likely a reason for the request as a review.
    if has_text or not (ways or id_column):
        ways.add(settings.text)
    ids = table[id_column].str.strip() if id_column else None
    plainly = Settings(rating="none", id="none", encoding=settings.encoding, keep_site_text=True)
    readings = (read_reviews(source, plainly.model_copy(update={"text": way})).table for way in ways)
    return _filled(pd.concat([_with_former_keys(ids, table) for table in readings] or [listing(ids)]))


def _ids_or_texts(lines: pd.Series, workspace: Workspace, ledger: Ledger) -> pd.DataFrame:
    """All are one or the other. Someone's whole review may be "10", so such a line is no sign of texts."""
    ids, texts = _filled(listing(lines)), _filled(listing([""] * len(lines), lines))
    like_ids = set(lines.index[lines.str.fullmatch(_LIKE_AN_ID)])
    has_ids = Erasure(workspace, ledger, ids).entries_known
    has_texts = Erasure(workspace, ledger, texts).entries_known - like_ids
    if has_ids and has_texts:
        raise InputError(
            "Some lines of the list are ids, and some are reviews' texts. Nothing was erased. "
            "Say which it holds with a first line of 'id' or 'text'."
        )
    return ids if has_ids or (like_ids and not has_texts) else texts


def _filled(listed: pd.DataFrame) -> pd.DataFrame:
    return listed[(listed["id"] != "") | (listed["key"] != "")].reset_index(drop=True)


def _with_former_keys(ids: pd.Series | None, reviews: pd.DataFrame) -> pd.DataFrame:
    """An older snapshot may hold a listed review garbled."""
    texts = as_written(reviews)
    listed = listing([""] * len(texts) if ids is None else ids, texts)
    keys = pd.concat([other_keys(reviews, "former_keys"), misread_keys(texts)])
    return pd.concat([listed, listed.loc[keys.index].assign(key=keys.array)]).drop_duplicates()
