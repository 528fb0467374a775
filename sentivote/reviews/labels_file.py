"""Reading back what `label`, `fuse` or `score` wrote."""

from contextlib import closing
from pathlib import Path

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.cells import decimals
from sentivote.reviews.gold import parse_labels
from sentivote.reviews.layout import NONE
from sentivote.reviews.reading import read_reviews
from sentivote.reviews.tables import Source, iter_tables, naming, read_table
from sentivote.sentiment import LABELS, PROBABILITY_COLUMNS, label_names
from sentivote.settings import Settings

# A spreadsheet saves booleans in capitals, and some tools as numbers.
_TRUTH = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False, "": False}


def settings_for(source: Source, settings: Settings) -> Settings:
    """Settings name the columns of the user's exports. In a file that we wrote, those have our names."""
    if isinstance(source, pd.DataFrame) or Path(source).expanduser().is_file():
        wanted = frozenset(map(names.plain, settings.text)) | names.TEXT
        with naming(source), closing(iter_tables(source, settings.encoding, wanted, 1)) as tables:
            if names.is_our_output(next(tables)):
                rating = NONE if without_stars(settings) else None
                return settings.model_copy(update={"text": ("text",), "id": None, "rating": rating})
    return settings


def without_stars(settings: Settings) -> bool:
    return (settings.rating or "").lower() == NONE


def vote_columns(table: pd.DataFrame) -> dict[str, pd.Series]:
    """Each labeler's votes, by its name. A user's own column, such as vote_count, holds no labels."""
    columns = table.filter(regex="^vote_").items()
    return {
        name.removeprefix("vote_").removesuffix("_original"): votes
        for name, votes in columns
        if votes.isin(LABELS).any()
    }


def read_labels_file(source: Source, settings: Settings) -> tuple[pd.DataFrame, list[str]]:
    """Any table of `id` and `label`, with the `_key`, `_stars` and `_counted` of a snapshot; and notes."""
    cells = read_table(source)
    with naming(source):
        if missing := [name for name in ("id", "label") if name not in cells]:
            raise InputError(
                f"It has no column {names.quoted(missing)}. Give a file that label, fuse or score wrote.",
                cells=f"Its columns: {names.quoted(cells)}.",
            )
        typed = {"label": label_names(parse_labels(cells["label"], "The column 'label'"))}
        for name in cells.columns.intersection(PROBABILITY_COLUMNS):
            typed[name] = decimals(cells[name])
            _check(
                cells[name], typed[name].between(0, 1 + 1e-6) | (cells[name] == ""), "a number from 0 to 1"
            )
        for name in cells.columns.intersection(["fitted", "panel_sample"]):
            typed[name] = cells[name].str.lower().map(_TRUTH)
            _check(cells[name], typed[name].notna(), "true or false")
    ours = {"id": "id", "text": ("text",), "rating": NONE if without_stars(settings) else "rating"}
    reviews = read_reviews(cells.reindex(columns=list(ours), fill_value=""), settings.model_copy(update=ours))
    scale = reviews.layout.scale
    notes = [f"Ratings were read on a {scale} scale; --scale sets another."] if scale else []
    hidden = reviews.table.drop(columns=list(ours)).add_prefix("_")
    return cells.assign(**typed, **hidden), notes + reviews.notes


def _check(cells: pd.Series, valid: pd.Series, expected: str) -> None:
    if not valid.all():
        row = int(valid.argmin())
        raise InputError(
            f"The column '{cells.name}' must hold {expected}.",
            cells=f"Row {row + 1} holds {names.quoted([cells[row]])}.",
        )
