"""`review_export` and `review_import`."""

from pathlib import Path

import pandas as pd

from sentivote.api.verbs import verb
from sentivote.jobs.reviewing import export_sheet, import_sheet
from sentivote.settings import Settings


@verb("review_export")
def review_export(
    out: str | Path, *, random: int | None = None, doubtful: int | None = None, settings: Settings
) -> pd.DataFrame:
    """Write a workbook for a person to label, and return the `id`, `text` and `tab` of its rows.

    out: the .xlsx file to write.
    random: how many reviews to draw at random, for measuring the error; by default half an hour's worth.
    doubtful: how many of the reviews most worth mending; by default half an hour's worth.
    """
    return export_sheet(Path(out).expanduser(), random, doubtful, settings)


@verb("review_import")
def review_import(sheet: str | Path, *, settings: Settings) -> pd.DataFrame:
    """Store the labels of a filled-in workbook, publish a new snapshot, and return its rows.

    sheet: the workbook from `review_export`, as xlsx, xls or ods.
    """
    return import_sheet(Path(sheet), settings)
