"""Labels that come in a file: gold files, and reviews with a label column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.reviews import names
from sentivote.reviews.cells import as_text, keywords, review_text
from sentivote.reviews.reading import Reviews, read_reviews
from sentivote.reviews.tables import Source, naming, source_name, text_table
from sentivote.sentiment import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, Codes
from sentivote.settings import Settings

CODE_OF_WORD = {
    **dict.fromkeys(["negative", "neg", "very negative"], NEGATIVE),
    **dict.fromkeys(["neutral", "neu", "mixed"], NEUTRAL),
    **dict.fromkeys(["positive", "pos", "very positive"], POSITIVE),
    **dict.fromkeys([*names.MISSING, "abstain"], NO_LABEL),
}


def parse_labels(column: pd.Series, where: str) -> Codes:
    """Label codes from words in any case; NO_LABEL for an empty cell. `where` names the column in errors."""
    rows, cells = pd.factorize(as_text(column))
    codes = keywords(cells).map(CODE_OF_WORD)
    if codes.isna().any():
        # Numbers are refused too: 0 is negative in some files, neutral in others.
        raise InputError(
            f"{where} holds {names.quoted(cells[codes.isna()], 5)}, first in row "
            f"{codes.isna()[rows].argmax() + 1}. Write negative, neutral or positive, or nothing."
        )
    return codes.to_numpy(np.int8)[rows]


def required_column(table: pd.DataFrame, tiers: Sequence[Iterable[str]], usual_name: str) -> str:
    found = names.best_named(table, map(frozenset, tiers))
    if not found:
        raise InputError(
            f"It needs a header with a column '{usual_name}'. Its columns: {names.quoted(table)}."
        )
    return found[0]


@dataclass(frozen=True)
class Gold:
    """People's labels. `table` has `id`, `key` and `code`; an id or a key is "" where the file gives none."""

    name: str
    table: pd.DataFrame

    @property
    def by_id(self) -> pd.DataFrame:
        """A row for each id that has a label."""
        return self.table[self.table["id"] != ""].drop_duplicates("id")

    def match(self, ids: Iterable[object], keys: Iterable[str] | None = None) -> Codes:
        """The label of each row, NO_LABEL where it has none."""
        row_ids = as_text(pd.Series(list(ids))).str.strip()
        found = self._matching_ids(row_ids)
        if keys is not None:
            row_keys = pd.Series(list(keys), dtype="str")
            # Ids that point at other texts, while the file's own texts are here, are another numbering.
            ids_agree = (found["key"] == row_keys).sum() > found["code"].count() / 2
            texts_are_here = self.table["key"].isin(row_keys).mean() > 0.5
            # Row numbers fit any file, so they count only where the texts bear them out.
            only_numbered = (self.table["key"] != "").any() and (
                row_ids == (row_ids.index + 1).astype(str)
            ).all()
            if found["code"].isna().all() or ((texts_are_here or only_numbered) and not ids_agree):
                undisputed = self.table.drop_duplicates(["key", "code"]).drop_duplicates("key", keep=False)
                found = _looked_up(undisputed, undisputed["key"], row_keys)
        if found["code"].isna().all():
            raise InputError(
                f"{self.name} labels none of these reviews. Its ids look like "
                f"{names.quoted(self.table['id'][:3])}, and theirs like {names.quoted(row_ids[:3])}. "
                "Where ids are row numbers, its texts must match too. "
                "Check the file, or name the reviews' id column with --id."
            )
        return found["code"].fillna(NO_LABEL).to_numpy(np.int8)

    def _matching_ids(self, ids: pd.Series) -> pd.DataFrame:
        table = self.by_id
        # A spreadsheet drops the zeros of 007. Match without them wherever that confuses no two ids.
        bare, bare_gold = _without_zeros(ids), _without_zeros(table["id"])
        if bare_gold.is_unique and bare.nunique() == ids.nunique():
            return _looked_up(table, bare_gold, bare)
        return _looked_up(table, table["id"], ids)


def _without_zeros(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)


def _looked_up(table: pd.DataFrame, identities: pd.Series, wanted: pd.Series) -> pd.DataFrame:
    return table.set_axis(identities).drop("", errors="ignore").reindex(wanted).reset_index(drop=True)


def read_gold(source: Source, encoding: str | None = None) -> Gold:
    """Read a file with `gold` (or `label`) and `id` or the text. Rows without a label are skipped."""
    with naming(source):
        cells = text_table(source, encoding, names.LABEL)
        if names.is_our_output(cells):
            # Our own label is no gold; the user's may stand beside it.
            cells = cells.drop(columns="label").rename(columns={names.original("label"): "label"})
        column = required_column(cells, names.GOLD_TIERS, "gold")
        table = pd.DataFrame(
            {"code": parse_labels(cells[column], f"The column '{column}'"), "id": "", "key": ""}
        )
        text = names.best_named(cells, names.TEXT_TIERS)
        if text:
            table["key"] = text_keys(review_text(cells[text[0]]))
        if not text or names.best_named(cells, names.ID_TIERS):
            table["id"] = cells[required_column(cells, names.ID_TIERS, "id")].str.strip()
        table = table[table["code"] != NO_LABEL].reset_index(drop=True)
        if table.empty:
            raise InputError(f"The column '{column}' holds no label yet. Fill in some rows.")
        labelled_ids = table[table["id"] != ""].drop_duplicates(["id", "code"])["id"]
        if len(disputed := labelled_ids[labelled_ids.duplicated()].unique()):
            raise InputError(
                f"It gives two different labels to the id {names.quoted(disputed, 5)}. Keep one for each."
            )
    return Gold(source_name(source), table)


def read_labelled(source: Source, settings: Settings) -> tuple[Reviews, Codes]:
    """Reviews and their labels: `label` in a file that we wrote, or else `gold`, `label` or `sentiment`."""
    reviews = read_reviews(source, settings)
    table = reviews.others.rename(columns=lambda name: name.removesuffix("_original"))
    with naming(source):
        column = "label" if names.is_our_output(table) else required_column(table, names.GOLD_TIERS, "label")
        return reviews, parse_labels(reviews.others[names.original(column)], f"The column '{column}'")
