"""`forget`."""

from pathlib import Path

import pandas as pd
from typing_extensions import TypedDict

from sentivote.api.verbs import verb, with_summary
from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.reviews import Source, names, read_reviews, read_table
from sentivote.settings import Settings
from sentivote.store.erasure import Erasure
from sentivote.store.forget_targets import find_targets, held_reviews
from sentivote.store.workspace import Workspace
from sentivote.summaries import ColumnsRead
from sentivote.trainers import load_model


class ForgetSummary(TypedDict):
    reviews: int
    not_found: list[str]
    snapshots: dict[str, int]
    services: list[str]
    models: list[str]


@verb("forget")
def forget(reviews: Source, *, settings: Settings) -> pd.DataFrame:
    """Erase reviews from the workspace for good. Returns the models and services that saw them.

    reviews: a file or DataFrame with their text, or with their ids as its only column.
    """
    workspace = Workspace(settings.workspace)
    workspace.require()
    with workspace.writing() as ledger:
        erasure = Erasure(workspace, ledger)
        listed = _listed_reviews(reviews, settings, [layout for _, layout in erasure.tables])
        targets = find_targets(listed, held_reviews(erasure.tables))
        services = erasure.services(targets)
        models = [folder for folder, _ in ledger.models() if _saw(folder, sorted(targets.keys))]
        summary = ForgetSummary(
            reviews=len(listed) - len(targets.not_found),
            not_found=targets.not_found,
            snapshots=erasure.erase(targets),
            services=services,
            models=models,
        )
    witnesses = [*(("model", name) for name in models), *(("service", name) for name in services)]
    return with_summary(pd.DataFrame(witnesses, columns=["kind", "name"]), summary)


def _saw(model: str, keys: list[str]) -> bool:
    """A model that can no longer be opened is listed too, since it cannot be cleared."""
    try:
        return bool(load_model(Path(model)).saw(keys).any())
    except InputError:
        return True


def _listed_reviews(
    source: Source, settings: Settings, layouts: list[ColumnsRead]
) -> list[tuple[str, set[str]]]:
    """Each review's id ("" if none) and the keys of its text, read in each way that a run has read texts."""
    table = read_table(source, settings.encoding)
    id_names = [settings.id, *(layout["id"] for layout in layouts), *names.best_named(table, names.ID_TIERS)]
    id_column = next((name for name in id_names if name in table), None)
    ways = {tuple(layout["text"]) for layout in layouts if set(layout["text"]) <= set(table)}
    # Beside ids, a column of some other name is as likely a reason for the request as a review.
    if settings.text or names.best_named(table, names.TEXT_TIERS) or not (ways or id_column):
        ways.add(settings.text)
    readings = [
        read_reviews(source, Settings(text=way, rating="none", id="none", encoding=settings.encoding)).table[
            "key"
        ]
        for way in ways
    ]
    ids = table[id_column].str.strip().tolist() if id_column else [""] * len(readings[0])
    blank = set(text_keys([""]))
    listed = [(review_id, set(keys) - blank) for review_id, *keys in zip(ids, *readings, strict=True)]
    return [(review_id, keys) for review_id, keys in listed if review_id or keys]
