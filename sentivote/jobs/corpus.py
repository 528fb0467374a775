"""A run's reviews, as rows, as distinct texts (asked once) and as cases (judged once)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import Reviews, Source, detect_languages, read_gold, read_reviews
from sentivote.sentiment import NO_LABEL, Codes
from sentivote.settings import Settings
from sentivote.store.erasure import is_forgotten
from sentivote.store.ledger import Ledger

Sources = Source | Sequence[Source]


def stage(reviews: Reviews, settings: Settings, gold: Source | None, ledger: Ledger) -> pd.DataFrame:
    """What a run stores of its reviews: the columns of a snapshot that are known before any vote."""
    keep = list(settings.keep)
    if unknown := [name for name in keep if name not in reviews.others]:
        others = ", ".join(map(str, reviews.others.columns)) or "none"
        raise InputError(f"--keep {unknown[0]}: there is no such column. The other columns are: {others}.")
    table = reviews.table.rename(columns={"key": "_key", "stars": "_stars", "counted": "_counted"})
    table = pd.concat([reviews.others[keep], table.assign(_row=np.arange(len(table)))], axis=1)
    table["_gold"] = np.int8(NO_LABEL)
    if gold is not None:
        table["_gold"] = read_gold(gold, settings.encoding).match(table["id"], table["_key"])
    table = table[~is_forgotten(ledger, table["id"], table["_key"])].reset_index(drop=True)
    text_of_row, distinct = pd.factorize(table["text"])
    languages = detect_languages(distinct.tolist(), settings.language)
    table["_language"] = pd.array(languages, dtype="str").take(text_of_row)
    return table


def with_kept_columns(settings: Settings, reviews: Reviews) -> Settings:
    """With `keep` naming each column once, and as it is called beside ours."""
    return settings.model_copy(update={"keep": tuple(dict.fromkeys(map(reviews.original, settings.keep)))})


def read_inputs(sources: Sources, settings: Settings) -> tuple[Reviews, dict[str, Any]]:
    """The reviews, and their description for the ledger and the manifest.

    Their notes are left out, since these quote reviews and `forget` could not find the quotations.
    """
    reviews = read_reviews(sources, settings)
    # Absolute, so that `retry` finds them from any folder.
    inputs = [
        file | {"path": str(Path(file["path"]).resolve())} if Path(file["path"]).is_file() else file
        for file in reviews.files
    ]
    return reviews, {"inputs": inputs, "layout": asdict(reviews.layout)}


def input_paths(description: dict[str, Any]) -> list[Path]:
    """The files that a run read, its gold file included."""
    gold = [description["gold"]] if "gold" in description else []
    return [Path(path) for path in (*(file["path"] for file in description["inputs"]), *gold)]


@dataclass(frozen=True)
class Corpus:
    """Texts and cases are in the order of their keys, so nothing depends on the order of the rows.

    A case is a distinct pair of text and stars. `case_of_row` is -1 for a row without text.
    """

    table: pd.DataFrame
    keys: pd.Index
    texts: np.ndarray
    languages: pd.Categorical
    case_of_row: np.ndarray
    row_of_case: np.ndarray
    text_of_case: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        rows = np.flatnonzero(table["text"].str.strip() != "")
        # Rows that count come first, so that each case is represented by one of them.
        rows = rows[np.argsort(~table["_counted"].to_numpy(bool)[rows], kind="stable")]
        text_of_row = table["_key"].iloc[rows].rank(method="dense").to_numpy(np.intp) - 1
        stars, distinct_stars = pd.factorize(table["_stars"].iloc[rows], sort=True, use_na_sentinel=False)
        _, first, cases = np.unique(
            text_of_row * len(distinct_stars) + stars, return_index=True, return_inverse=True
        )
        case_of_row = np.full(len(table), -1)
        case_of_row[rows] = cases
        row_of_text = rows[np.unique(text_of_row, return_index=True)[1]]
        return cls(
            table,
            pd.Index(table["_key"].iloc[row_of_text]),
            table["text"].iloc[row_of_text].to_numpy(object),
            pd.Categorical(table["_language"].iloc[row_of_text]),
            case_of_row,
            rows[first],
            text_of_row[first],
        )

    @property
    def rows_per_case(self) -> np.ndarray:
        return np.bincount(self.case_of_row[self.case_of_row >= 0], minlength=len(self.row_of_case))

    @property
    def gold_of_case(self) -> Codes:
        gold = np.full(len(self.row_of_case), NO_LABEL, np.int8)
        np.maximum.at(
            gold, self.case_of_row[self.case_of_row >= 0], self.table["_gold"][self.case_of_row >= 0]
        )
        return gold

    def by_row(self, of_cases: np.ndarray, without_text: object) -> np.ndarray:
        """Spread a value for each case over the rows."""
        padding = np.full((1, *of_cases.shape[1:]), without_text, of_cases.dtype)
        return np.concatenate([of_cases, padding])[self.case_of_row]
