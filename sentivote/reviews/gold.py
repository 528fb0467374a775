"""Labels that come in a file: gold files, and reviews with a label column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.reviews import names
from sentivote.reviews.cells import as_text, review_text
from sentivote.reviews.reading import Reviews, read_reviews
from sentivote.reviews.tables import Source, naming, source_name, text_table
from sentivote.sentiment import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, Codes
from sentivote.settings import Settings

_CODE_OF_WORD = {
    **dict.fromkeys(["negative", "neg", "very negative"], NEGATIVE),
    **dict.fromkeys(["neutral", "neu", "mixed"], NEUTRAL),
    **dict.fromkeys(["positive", "pos", "very positive"], POSITIVE),
    **dict.fromkeys([*names.MISSING, "abstain"], NO_LABEL),
}


def parse_labels(column: pd.Series, where: str) -> Codes:
    """Label codes from words in any case; NO_LABEL for an empty cell. `where` names the column in errors."""
    cells = as_text(column)
    codes = cells.str.strip().str.lower().map(_CODE_OF_WORD)
    if codes.isna().any():
        # Numbers are refused too: 0 is negative in some files, neutral in others.
        raise InputError(
            f"{where} holds {names.quoted(cells[codes.isna()].unique(), 5)}, first in row "
            f"{codes.isna().argmax() + 1}. Write each label as negative, neutral or positive, or leave it empty."
        )
    return codes.to_numpy(np.int8)


def required_column(table: pd.DataFrame, tiers: Sequence[Iterable[str]], usual_name: str) -> str:
    found = names.best_named(table, map(frozenset, tiers))
    if not found:
        raise InputError(
            f"It needs a header with a column '{usual_name}'. Its columns: {names.quoted(table)}."
        )
    return found[0]


@dataclass(frozen=True)
class Gold:
    """People's labels, by review id and by text key; either may be empty."""

    name: str
    by_id: pd.Series
    by_key: pd.Series

    def match(self, ids: Iterable[object], keys: Iterable[str] | None = None) -> Codes:
        """The label of each row, NO_LABEL where it has none."""
        ids = as_text(pd.Series(np.asarray(ids, object))).str.strip()
        codes = _looked_up(self.by_id, ids)
        # A spreadsheet drops the zeros of 007. Match without them wherever that confuses no two ids.
        bare, bare_gold = _without_zeros(ids), _without_zeros(self.by_id.index)
        if bare_gold.is_unique and bare.nunique() == ids.nunique():
            codes = _looked_up(self.by_id.set_axis(bare_gold), bare)
        if keys is not None:
            by_text = _looked_up(self.by_key, pd.Series(np.asarray(keys, object)))
            # Ids that mostly point at other texts belong to another numbering.
            agreeing = ((codes == by_text) & (codes != NO_LABEL)).sum()
            if (by_text != NO_LABEL).any() and agreeing <= (codes != NO_LABEL).sum() / 2:
                codes = by_text
        if (codes == NO_LABEL).all():
            theirs = (
                f"Its ids look like {names.quoted(self.by_id.index[:3])}"
                if len(self.by_id)
                else "It has no ids"
            )
            raise InputError(
                f"{self.name} labels none of these reviews. {theirs}, and theirs look like "
                f"{names.quoted(ids[:3])}. Check the file, or name the reviews' id column with --id."
            )
        return codes


def _without_zeros(ids: pd.Series | pd.Index) -> pd.Series | pd.Index:
    return ids.str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)


def _looked_up(labels: pd.Series, wanted: pd.Series) -> Codes:
    return labels.reindex(wanted, fill_value=NO_LABEL).to_numpy(np.int8)


def read_gold(source: Source, encoding: str | None = None) -> Gold:
    """Read a file with `gold` (or `label`) and `id` or the text. Rows without a label are skipped."""
    with naming(source):
        table = text_table(source, encoding, names.LABEL)
        column = required_column(table, names.GOLD_TIERS, "gold")
        codes = parse_labels(table[column], f"The column '{column}'")
        table, codes = table[codes != NO_LABEL], codes[codes != NO_LABEL]
        if table.empty:
            raise InputError(f"The column '{column}' holds no label yet. Fill in some rows.")
        by_id = by_key = pd.Series([], pd.Index([], dtype="str"), np.int8)
        text = names.best_named(table, names.TEXT_TIERS)
        if text:
            by_key, _ = _one_label_each(text_keys(review_text(table[text[0]])), codes)
        if not text or names.best_named(table, names.ID_TIERS):
            ids = table[required_column(table, names.ID_TIERS, "id")].str.strip()
            by_id, disputed = _one_label_each(ids, codes)
            if len(disputed):
                raise InputError(
                    f"It gives two different labels to the id {names.quoted(disputed, 5)}. Keep one for each."
                )
    return Gold(source_name(source), by_id, by_key)


def _one_label_each(identities: Iterable[str], codes: Codes) -> tuple[pd.Series, pd.Index]:
    """The label of each id or key that has just one, and those that have more."""
    pairs = pd.DataFrame({"identity": list(identities), "code": codes}).drop_duplicates()
    labels = pairs[pairs["identity"] != ""].set_index("identity")["code"]
    disputed = labels.index.duplicated(keep=False)
    return labels[~disputed], labels.index[disputed].unique()


def read_labelled(source: Source, settings: Settings) -> tuple[Reviews, Codes]:
    """Reviews and their labels: `label` in a file that we wrote, or else `gold`, `label` or `sentiment`."""
    reviews = read_reviews(source, settings)
    table = reviews.others.rename(columns=lambda name: name.removesuffix("_original"))
    with naming(source):
        column = "label" if names.is_our_output(table) else required_column(table, names.GOLD_TIERS, "label")
        return reviews, parse_labels(reviews.others[names.original(column)], f"The column '{column}'")
