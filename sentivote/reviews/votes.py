"""A file of votes that were cast elsewhere -> ballots."""

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names
from sentivote.reviews.cells import decimals, keywords
from sentivote.reviews.gold import parse_labels, required_column
from sentivote.reviews.tables import Source, naming, text_table
from sentivote.sentiment import ALL_CLASSES, NEUTRAL, NO_LABEL, TWO_CLASSES, Codes, Floats
from sentivote.votes import ABSTAINED, Ballots, Voter

_ID_TIERS = (*names.ID_TIERS, {"task", "item"})
_LABEL_TIERS = ({"label"}, {"vote", "sentiment"})
_VOTE_PREFIX = "vote_"


def read_votes(
    source: Source, encoding: str | None = None
) -> tuple[pd.Index, tuple[Ballots, ...], tuple[int, ...]]:
    """The ids in order of first appearance, each labeler's ballots, and the classes that the task has.

    The file has a row a vote (`id`, `labeler`, `label`, optionally `confidence`), or else a row a review
    with a `vote_<labeler>` column each.
    """
    with naming(source):
        votes = _votes(text_table(source, encoding, frozenset().union(*_LABEL_TIERS)))
    ids, rows = votes["id"].cat.categories, votes["id"].cat.codes.to_numpy()
    ballots = tuple(
        _ballots(str(name), cast, rows[cast.index], len(ids)) for name, cast in votes.groupby("labeler")
    )
    return ids, ballots, _classes(votes["label"].to_numpy())


def _votes(table: pd.DataFrame) -> pd.DataFrame:
    """One checked row a vote."""
    id_column = required_column(table, _ID_TIERS, "id")
    wide = [name for name in table if name.startswith(_VOTE_PREFIX)]
    if wide and not names.best_named(table, names.LABELER_TIERS):
        table = table[[id_column, *wide]].melt(id_column, var_name="labeler", value_name="label")
        table["labeler"] = table["labeler"].str.removeprefix(_VOTE_PREFIX)
    label = required_column(table, _LABEL_TIERS, "label")
    confidence = names.best_named(table, [{"confidence"}])
    votes = pd.DataFrame(
        {
            "id": pd.Categorical.from_codes(*pd.factorize(table[id_column].str.strip())),
            "labeler": _one_spelling(table[required_column(table, names.LABELER_TIERS, "labeler")]),
            "label": parse_labels(table[label], f"The column '{label}'"),
            "confidence": _confidences(table[confidence[0]]) if confidence else np.nan,
        }
    )
    if (votes["label"] == NO_LABEL).all():
        raise InputError("It holds no votes. Check that the export finished.")
    unnamed = (votes["id"] == "") | (votes["labeler"] == "")
    if unnamed.any():
        raise InputError(f"Row {unnamed.argmax() + 1} has no id or no labeler. Fill it in or remove the row.")
    if not votes.duplicated(["id", "labeler"]).any():
        return votes
    votes = votes.drop_duplicates(["id", "labeler", "label"], ignore_index=True)
    twice = votes[votes.duplicated(["id", "labeler"])]
    if len(twice):
        raise InputError(
            "A labeler has two votes on one review. Keep one.",
            cells="'{labeler}' gives two different labels to the id '{id}'.".format(**twice.iloc[0]),
        )
    return votes


def _one_spelling(labelers: pd.Series) -> pd.Categorical:
    """`Google` and `google` are one labeler, spelt as it first was."""
    rows, spellings = pd.factorize(labelers)
    meanings = keywords(spellings)
    first_spellings = spellings[~meanings.duplicated()].str.strip()
    return pd.Categorical.from_codes(pd.factorize(meanings)[0][rows], first_spellings)


def _confidences(column: pd.Series) -> Floats:
    codes, cells = pd.factorize(column)
    cells = cells.str.normalize("NFKC").str.strip()
    numbers = decimals(cells.str.rstrip("% "))
    unread = ~np.isfinite(numbers) & ~cells.str.lower().isin(names.MISSING)
    if unread.any():
        raise InputError(
            "A confidence is not a number. Write numbers, or leave the cells empty.",
            cells=f"The column '{column.name}' holds {names.quoted(cells[unread], 5)}.",
        )
    return np.asarray(np.where(cells.str.endswith("%"), numbers / 100, numbers), float)[codes]


def _classes(labels: Codes) -> tuple[int, ...]:
    return ALL_CLASSES if (labels == NEUTRAL).any() else TWO_CLASSES


def _ballots(name: str, cast: pd.DataFrame, rows: np.ndarray, size: int) -> Ballots:
    voted = cast["label"].to_numpy() != NO_LABEL
    labels, scores = np.full(size, ABSTAINED, np.int8), np.full((size, 1), np.nan)
    labels[rows[voted]] = cast["label"][voted]
    scores[rows[voted], 0] = cast["confidence"][voted]
    if np.isnan(scores).all():
        return Ballots(Voter(name, name, classes=_classes(labels)), labels, scores[:, :0])
    return Ballots(Voter(name, name, "confidence", ("confidence",), classes=_classes(labels)), labels, scores)
