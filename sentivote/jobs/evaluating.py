"""`evaluate`: a labels file or a snapshot, joined to gold and scored."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.reports.evaluation import evaluation_table
from sentivote.reviews import Source, parse_labels, read_gold, read_reviews, read_table
from sentivote.reviews.cells import decimals
from sentivote.reviews.layout import NONE
from sentivote.reviews.names import quoted
from sentivote.reviews.tables import naming
from sentivote.sentiment import NO_LABEL, PROBABILITY_COLUMNS, label_names
from sentivote.settings import Settings
from sentivote.store.snapshot import Snapshot

# A spreadsheet saves booleans in capitals, and some tools as numbers.
_TRUTH = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False, "": False}


def evaluate(labels: Source, gold: Source, settings: Settings) -> pd.DataFrame:
    """The evaluation table, with the summary in its `attrs`."""
    gold_labels = read_gold(gold, settings.encoding)
    if isinstance(labels, str | Path) and Path(labels).expanduser().is_dir():
        rows, notes = _snapshot_rows(Snapshot.open(Path(labels).expanduser()))
    else:
        rows, notes = _file_rows(labels, settings)
    stars = np.full(len(rows), np.nan) if _without_stars(settings) else rows["_stars"].to_numpy(np.float64)
    codes = gold_labels.match(rows["id"], rows["_key"])
    if (unused := len(gold_labels.by_id) - rows["id"][codes != NO_LABEL].nunique()) > 0:
        notes.append(f"Gold labels that belong to none of these rows: {unused:,}.")
    table = evaluation_table(rows, codes, stars, settings.seed)
    table.attrs["summary"]["notes"] += notes
    return table


def _without_stars(settings: Settings) -> bool:
    return (settings.rating or "").lower() == NONE


def _snapshot_rows(snapshot: Snapshot) -> tuple[pd.DataFrame, list[str]]:
    return snapshot.table, ["Some votes come from a mock or an emulator."] if snapshot.simulated else []


def _file_rows(source: Source, settings: Settings) -> tuple[pd.DataFrame, list[str]]:
    """The file's columns, with the `_key`, `_stars` and `_counted` that a snapshot would have."""
    cells = read_table(source)
    with naming(source):
        if missing := [name for name in ("id", "label") if name not in cells]:
            raise InputError(
                f"It has no column {quoted(missing)}. Give a file that label, fuse or score wrote. "
                f"Its columns: {quoted(cells)}."
            )
        typed = {name: _probabilities(cells[name]) for name in PROBABILITY_COLUMNS if name in cells}
        typed["label"] = label_names(parse_labels(cells["label"], "The column 'label'"))
        if "fitted" in cells:
            typed["fitted"] = _booleans(cells["fitted"])
    # The settings name the columns of the user's export. In a labels file they have our names.
    ours = {"id": "id", "text": ("text",), "rating": NONE if _without_stars(settings) else "rating"}
    reviews = read_reviews(cells.reindex(columns=list(ours), fill_value=""), settings.model_copy(update=ours))
    known = {f"_{name}": reviews.table[name] for name in ("key", "stars", "counted")}
    scale = reviews.layout.scale
    notes = [f"Ratings were read on a {scale} scale; --scale sets another."] if scale else []
    return cells.assign(**typed, **known), notes + reviews.notes


def _probabilities(cells: pd.Series) -> pd.Series:
    numbers = decimals(cells)
    _check(cells, numbers.between(0, 1 + 1e-6) | (cells == ""), "a number from 0 to 1")
    return numbers


def _booleans(cells: pd.Series) -> pd.Series:
    values = cells.str.lower().map(_TRUTH)
    _check(cells, values.notna(), "true or false")
    return values.astype(bool)


def _check(cells: pd.Series, valid: pd.Series, expected: str) -> None:
    if not valid.all():
        row = int(valid.argmin())
        raise InputError(
            f"Row {row + 1} holds {quoted([cells[row]])} in the column '{cells.name}'. Make it {expected}."
        )
