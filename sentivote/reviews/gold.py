"""Labels that come in a file: gold files, and reviews with a label column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.identity import listing, match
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
            f"{where} holds an unknown label, first in row {codes.isna()[rows].argmax() + 1}. Write "
            "negative, neutral or positive, or nothing.",
            cells=f"It holds {names.quoted(cells[codes.isna()], 5)}.",
        )
    return codes.to_numpy(np.int8)[rows]


def required_column(table: pd.DataFrame, tiers: Sequence[Iterable[str]], usual_name: str) -> str:
    found = names.best_named(table, map(frozenset, tiers))
    if not found:
        raise InputError(
            f"It needs a header with a column '{usual_name}'.", cells=f"Its columns: {names.quoted(table)}."
        )
    return found[0]


@dataclass(frozen=True)
class Gold:
    """People's labels. `table` is an `identity.listing` with each entry's `code`."""

    name: str
    table: pd.DataFrame

    def match(self, rows: pd.DataFrame, notes: list[str] | None = None) -> Codes:
        """The label of each of these `identities`, or NO_LABEL. What is odd goes in `notes`."""
        matches = match(self.table, rows)
        if matches.ambiguous:
            raise InputError(
                f"{self.name} is ambiguous: {len(matches.ambiguous):,} of its ids each stand for several "
                "reviews, as when exports are each numbered from 1. Add the text beside each id.",
                cells=f"They are {names.quoted(matches.ambiguous, 5)}.",
            )
        pairs = matches.pairs.merge(self.table, on="entry")
        # A label is for the version of a review that the person read.
        pairs = pairs[pairs["same_text"] | ~pairs.groupby("entry")["same_text"].transform("any")]
        if pairs.empty:
            raise InputError(
                f"{self.name} labels none of these reviews. Where ids are row numbers, its texts must "
                "match too. Check the file, or name the reviews' id column with --id.",
                cells=f"Its ids look like {names.quoted(self.table['id'][:3])}, and theirs like "
                f"{names.quoted(rows['id'][:3])}.",
            )
        codes = np.full(len(rows), NO_LABEL, np.int8)
        undisputed = pairs.drop_duplicates(["row", "code"]).drop_duplicates("row", keep=False)
        codes[undisputed["row"]] = undisputed["code"]
        if notes is not None:
            notes += self._notes(pairs, rows)
        return codes

    def _notes(self, pairs: pd.DataFrame, rows: pd.DataFrame) -> Iterator[str]:
        if len(unused := self.table[~self.table["entry"].isin(pairs["entry"])]):
            ids = unused["id"][unused["id"] != ""]
            examples = f" ({names.quoted(ids[:4], 3)})" if len(ids) else ""
            share = f"{len(unused):,} of {len(self.table):,}"
            yield f"Gold labels that belong to none of these rows: {share}{examples}."
        labelled = (
            rows.loc[pairs["row"]].assign(code=pairs["code"].to_numpy()).drop_duplicates(["key", "code"])
        )
        if len(disputed := labelled[labelled["key"].duplicated(keep=False) & (labelled["key"] != "")]):
            yield (
                f"Texts with two different gold labels: {disputed['key'].nunique():,} (ids "
                f"{names.quoted(disputed['id'].unique()[:7], 6)}). Check them."
            )


def read_gold(source: Source, encoding: str | None = None) -> Gold:
    """Read a file with `gold` (or `label`) and `id` or the text. Rows without a label are skipped."""
    with naming(source):
        cells = text_table(source, encoding, names.LABEL)
        if names.is_our_output(cells):
            # Our own label is no gold; the user's may stand beside it.
            cells = cells.drop(columns="label").rename(columns={names.original("label"): "label"})
        column = required_column(cells, names.GOLD_TIERS, "gold")
        text = names.best_named(cells, names.TEXT_TIERS)
        ids = pd.Series("", cells.index)
        if not text or names.best_named(cells, names.ID_TIERS):
            ids = cells[required_column(cells, names.ID_TIERS, "id")].str.strip()
        table = listing(ids, review_text(cells[text[0]]) if text else None)
        table["code"] = parse_labels(cells[column], f"The column '{column}'")
        table = table[table["code"] != NO_LABEL].reset_index(drop=True)
        if table.empty:
            raise InputError(f"The column '{column}' holds no label yet. Fill in some rows.")
        # Beside different texts, an id may be a customer's or of two exports.
        labelled_ids = table[table["id"] != ""].drop_duplicates(["id", "key", "code"])
        if len(disputed := labelled_ids["id"][labelled_ids.duplicated(["id", "key"])].unique()):
            raise InputError(
                "It gives two different labels to one review. Keep one for each.",
                cells=f"See the id {names.quoted(disputed, 5)}.",
            )
    return Gold(source_name(source), table)


def read_labelled(source: Source, settings: Settings) -> tuple[Reviews, Codes]:
    """Reviews and their labels: `label` in a file that we wrote, or else `gold`, `label` or `sentiment`."""
    reviews = read_reviews(source, settings)
    table = reviews.others.rename(columns=lambda name: name.removesuffix("_original"))
    with naming(source):
        column = "label" if names.is_our_output(table) else required_column(table, names.GOLD_TIERS, "label")
        return reviews, parse_labels(reviews.others[names.original(column)], f"The column '{column}'")
