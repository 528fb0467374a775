"""A run's reviews, as rows, as distinct texts (asked once) and as cases (judged once)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sentivote.identity import earlier_keys
from sentivote.sentiment import NO_LABEL, Codes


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
    def former_keys(self) -> pd.Series:
        """The keys that its texts had when they were read otherwise, indexed by today's."""
        former = earlier_keys(self.table)
        return former.set_axis(self.table["_key"][former.index]).sort_values()

    @property
    def rows_per_case(self) -> np.ndarray:
        return np.bincount(self.case_of_row[self.case_of_row >= 0], minlength=len(self.row_of_case))

    def gold_of_case(self, gold_of_row: pd.Series) -> Codes:
        """A case whose rows have different labels has none."""
        labelled = pd.DataFrame({"case": self.case_of_row, "code": gold_of_row.to_numpy()})
        labelled = labelled[(labelled >= 0).all(axis=1)].drop_duplicates().drop_duplicates("case", keep=False)
        gold = np.full(len(self.row_of_case), NO_LABEL, np.int8)
        gold[labelled["case"]] = labelled["code"]
        return gold

    def by_row(self, of_cases: np.ndarray, without_text: object) -> np.ndarray:
        """Spread a value for each case over the rows."""
        padding = np.full((1, *of_cases.shape[1:]), without_text, of_cases.dtype)
        return np.concatenate([of_cases, padding])[self.case_of_row]
