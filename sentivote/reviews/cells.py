"""Cells as text, spelt the same way whatever format they came from."""

import datetime
import json

import numpy as np
import pandas as pd

from sentivote.sentiment import Mask

# A spreadsheet runs a CSV cell that starts with one of = + - @, unless an apostrophe comes first.
_FORMULA = r"'*\s*[=+\-@]"
_INVISIBLE = "\x00-\x08\x0b\x0c\x0e-\x1f\ufeff"
_SIGNED_NUMBER = r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?"


def cell_text(value: object) -> str:
    if isinstance(value, str):
        # Half an emoji, left by a service that cut the text, cannot be stored as UTF-8.
        return value if value.isascii() else value.encode("utf-8", "replace").decode()
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        return cell_text(json.dumps(value, ensure_ascii=False, default=str))
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def as_text(column: pd.Series) -> pd.Series:
    """The column as strings, with "" for a missing value and no ".0" after a whole number."""
    if not (isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype) or column.dtype.kind in "iub"):
        column = pd.Series([cell_text(value) for value in column.tolist()], column.index, name=column.name)
    return column.astype("str").fillna("")


def without_objects(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its columns of mixed or nested values as text, so that every format can hold it."""
    frame = frame.copy(deep=False)
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = as_text(frame[name])
    return frame


def review_text(column: pd.Series) -> pd.Series:
    """Texts without what a format or a system adds or drops. Keys are made from these: never change it."""
    texts = as_text(column).str.strip()
    if (untidy := texts.str.contains(f"[\r\xa0{_INVISIBLE}]|^'").to_numpy()).any():
        some = texts[untidy].str.replace(r"\r+\n?", "\n", regex=True).str.replace("\xa0", " ")
        some = some.str.replace(f"[{_INVISIBLE}]", "", regex=True).str.strip()
        texts = replaced(texts, untidy, some.str.replace(r"^['\s]+([=+\-@])", r"\1", regex=True))
    if (accented := ~texts.str.isascii().to_numpy()).any():
        texts = replaced(texts, accented, texts[accented].str.normalize("NFC"))
    return texts


def replaced(column: pd.Series, rows: Mask, cells: pd.Series) -> pd.Series:
    """The column with `cells` in these rows. For text, this is several times quicker than assignment."""
    sources = np.arange(len(column))
    sources[rows] = len(column) + np.arange(len(cells))
    return (
        pd.concat([column, cells.astype(column.dtype)])
        .take(sources)
        .set_axis(column.index)
        .rename(column.name)
    )


def keywords(cells: pd.Index) -> pd.Index:
    """Typed words in one form: ` Positive.` gives `positive`."""
    return cells.str.normalize("NFKC").str.strip().str.rstrip(".").str.lower()


def guard_formulas(column: pd.Series) -> pd.Series:
    risky = column.str.match(_FORMULA, na=False)
    if not risky.any():
        return column
    return column.mask(risky & ~column.str.fullmatch(_SIGNED_NUMBER, na=False), "'" + column)


def unguard_formulas(column: pd.Series) -> pd.Series:
    if not (marked := column.str.startswith("'")).any():
        return column
    return column.mask(marked, column[marked].str.replace(f"^'({_FORMULA})", r"\1", regex=True))


def decimals(cells: pd.Series) -> pd.Series:
    """Numbers from text cells, with a decimal comma or point; NaN for anything else."""
    return pd.to_numeric(cells.str.replace(",", ".").str.replace("−", "-"), errors="coerce")
