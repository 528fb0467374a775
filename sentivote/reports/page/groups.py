"""The groups that `--by` asks for: a column's values, or the months of its dates."""

import re
import warnings
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from sentivote.errors import InputError
from sentivote.reviews.names import original

_ISO_MONTH = r"^((?:1[89]|2[01])\d\d-(?:0[1-9]|1[0-2]))(?:-\d\d(?:[ T].*)?)?$"
_LEAST_SHARE_OF_DATES = 0.9


@dataclass(frozen=True)
class Grouping:
    UNKNOWN: ClassVar[str] = "(none)"

    column: str
    values: pd.Series
    monthly: bool


def group_by(table: pd.DataFrame, column: str) -> Grouping:
    if column in ("id", "text"):
        raise InputError(
            f"--by {column} would list the reviews one by one. Name a column stored with --keep."
        )
    offered = [name for name in table.columns if not name.startswith("_")]
    if column not in offered:
        raise InputError(
            f"The snapshot has no column '{column}'; it has {', '.join(offered)}. To store it, label "
            f"the file again with --keep '{column}': no labeler is asked twice."
        )
    # The user's own `language`, if it was kept, rather than ours.
    stored = table[original(column) if original(column) in offered else column]
    cells = stored.astype("str").str.strip().replace("", None)
    if pd.api.types.is_float_dtype(stored):
        cells = cells.str.removesuffix(".0")
    months = _months(cells.dropna().drop_duplicates(), column)
    values = cells if months is None else cells.map(months)
    return Grouping(column, values.fillna(Grouping.UNKNOWN), monthly=months is not None)


def _months(cells: pd.Series, column: str) -> pd.Series | None:
    """The month of each distinct cell, indexed by the cell, if they are dates."""
    cells.index = pd.Index(cells)
    readings = [cells.str.extract(_ISO_MONTH, expand=False)]
    if cells.empty or readings[0].notna().mean() < _LEAST_SHARE_OF_DATES:
        readings = [dates.dt.to_period("M").astype("str") for dates in _as_dates(cells, column)]
    most = max((reading.count() for reading in readings), default=0)
    best = [reading for reading in readings if reading.count() == most]
    if not most or most < _LEAST_SHARE_OF_DATES * len(cells):
        return None
    if not all(reading.equals(best[0]) for reading in best):
        raise InputError(
            f"The dates in '{column}', such as {best[0].first_valid_index()}, could have the day or the "
            "month first. Write them as YYYY-MM-DD and label the file again: no labeler is asked twice."
        )
    return best[0]


def _as_dates(cells: pd.Series, column: str) -> list[pd.Series]:
    """Each way in which the cells might be dates."""
    if re.search("date|time|created|posted", column, re.IGNORECASE):
        for unit, digits in {"s": r"\d{9,10}", "ms": r"\d{12,13}"}.items():
            if (stamps := cells.str.fullmatch(digits)).any():
                return [pd.to_datetime(pd.to_numeric(cells.where(stamps)), unit=unit)]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the other order fits better
        guesses = {
            guess_datetime_format(cell, dayfirst=dayfirst and not cell[:4].isdecimal())
            for cell in cells.head(20)
            for dayfirst in (False, True)
        }
    formats = [
        guess for guess in guesses if guess and re.search("%[yY]", guess) and re.search("%[mbB]", guess)
    ]
    return [
        pd.to_datetime(cells, format=each, errors="coerce", utc=True).dt.tz_localize(None) for each in formats
    ]
