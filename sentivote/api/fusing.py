"""`fuse`: a consensus method on votes that were cast elsewhere. It needs no workspace."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote.api.verbs import verb, with_summary
from sentivote.consensus.labels import labels_from_votes, new_consensus
from sentivote.engine.inputs import check_out, columns_read, usable_gold
from sentivote.errors import InputError
from sentivote.identity import identities, listing, match
from sentivote.reviews import (
    Reviews,
    Source,
    as_written,
    check_output,
    detect_languages,
    read_gold,
    read_reviews,
    read_votes,
    write_table,
)
from sentivote.reviews.names import quoted
from sentivote.sentiment import ALL_CLASSES, NEUTRAL, NO_LABEL
from sentivote.settings import Settings
from sentivote.store.simulated import simulated_among
from sentivote.store.workspace import Workspace
from sentivote.summaries import ColumnsRead, LabelCounts
from sentivote.votes import ABSTAINED, Ballots, Evidence, simulated_note


class FuseSummary(LabelCounts):
    classes: int
    votes: dict[str, int]
    reliabilities: dict[str, float]
    fitted: int
    repeats: int
    asked: dict[str, int]
    cost_usd: float
    simulated: list[str]
    layout: ColumnsRead | None
    notes: list[str]
    out: str | None


@verb
def fuse(
    votes: Source,
    out: str | Path | None = None,
    *,
    reviews: Source | None = None,
    gold: Source | None = None,
    settings: Settings,
) -> pd.DataFrame:
    """Turn votes that you already have into labels. Returns a row for each review, with `.attrs["summary"]`.

    votes: a file or DataFrame of `id`, `labeler`, `label` and optionally `confidence`.
    out: a file to write the result to, in the format of its extension.
    reviews: a file or DataFrame with the texts and stars of those ids.
    gold: people's labels to learn from, as a file or DataFrame of `id` and `gold`.
    """
    if out:
        check_out(out, settings, [votes, reviews, gold, settings.gold])
    notes: list[str] = []
    gold = usable_gold(gold, settings, notes)
    if new_consensus(settings).needs_gold and gold is None:
        task = "to aim at an error" if settings.max_error else "to learn from"
        raise InputError(f"'{settings.consensus}' needs people's labels {task}. Pass them with --gold FILE.")
    gold_labels = None if gold is None else read_gold(gold, settings.encoding)
    read = None if reviews is None else read_reviews(reviews, settings, text_optional=True)
    if out and read:
        check_output(out, [file["path"] for file in read.files])
    ids, ballots, classes = read_votes(votes, settings.encoding)

    rows = _bare_rows(ids)
    evidence = Evidence.of(ballots, classes=classes)
    if read:
        rows, evidence = _joined(read, ids, evidence, settings.language, notes)
    if gold_labels:
        codes = gold_labels.match(identities(rows, read.files if read else ()), notes)
        evidence = replace(evidence, gold=codes, classes=ALL_CLASSES if NEUTRAL in codes else classes)
    counted, voted = rows["counted"].to_numpy(bool), (evidence.labels >= 0).any(axis=1)
    labels = labels_from_votes(evidence, settings, counted & voted, counted)

    table = rows[["id", "text", "rating"]].assign(text=as_written(rows), **labels.columns)
    if read:
        table = table.join(read.others)
    if out:
        write_table(table, out)
    simulated = simulated_among((one.voter.name for one in ballots), Workspace(settings.workspace))
    summary = FuseSummary(
        **labels.counts,
        classes=len(evidence.classes),
        votes={ballots.voter.name: int(ballots.voted.sum()) for ballots in evidence.ballots},
        reliabilities=labels.consensus.reliabilities(),
        fitted=int((evidence.gold != NO_LABEL).sum()),
        repeats=int((~counted).sum()),
        asked={ballots.voter.name: 0 for ballots in evidence.ballots},
        cost_usd=0.0,
        simulated=simulated,
        layout=columns_read(read) if read else None,
        notes=[*simulated_note(simulated), *notes, *labels.notes],
        out=str(out) if out else None,
    )
    return with_summary(table, summary, reviews)


def _bare_rows(ids: pd.Index) -> pd.DataFrame:
    """Rows for ids of which only the votes are known."""
    return pd.DataFrame({"id": ids, "text": "", "rating": np.nan, "stars": np.nan, "counted": True})


def _joined(
    reviews: Reviews, ids: pd.Index, votes: Evidence, language: str | None, notes: list[str]
) -> tuple[pd.DataFrame, Evidence]:
    """A row for each review, in order, and then one for each id that only the votes have."""
    rows = identities(reviews.table, reviews.files)
    if ambiguous := match(listing(ids), rows[rows["id"].duplicated(keep=False)]).ambiguous:
        raise InputError(
            f"{len(ambiguous):,} of the votes' ids each stand for several reviews. Give each review an id of "
            "its own, or fuse one export at a time.",
            cells=f"They are {quoted(ambiguous, 5)}.",
        )
    positions = ids.get_indexer(reviews.table["id"])
    unmatched = np.ones(len(ids), bool)
    unmatched[positions[positions >= 0]] = False
    # Row numbers that match only in part, such as from 0 against from 1, would pair votes with other reviews.
    if unmatched.all() or (unmatched.any() and reviews.layout.id is None):
        theirs = f"ids like {quoted(reviews.table['id'][:3])}" if reviews.layout.id else "no id column"
        raise InputError(
            "The votes' ids are not the reviews'. Check the files, or name the reviews' id column with --id.",
            cells=f"The votes have ids like {quoted(ids[unmatched][:3])}, and the reviews have {theirs}.",
        )
    notes += reviews.notes
    if unmatched.any():
        notes.append(
            f"Ids with votes but no review, which come last and have no text or stars: {unmatched.sum():,} "
            f"({quoted(ids[unmatched][:4], 3)})."
        )
    if (positions < 0).any():
        notes.append(f"Reviews whose id is not in the votes: {(positions < 0).sum():,}.")

    rows = pd.concat([reviews.table, _bare_rows(ids[unmatched]).assign(key="")], ignore_index=True)
    positions = np.concatenate([positions, np.flatnonzero(unmatched)])
    return rows, Evidence.of(
        [_at(ballots, positions) for ballots in votes.ballots],
        rows["stars"].to_numpy(np.float64),
        texts=rows["text"].to_numpy(object),
        classes=votes.classes,
        languages=pd.Categorical(detect_languages(rows["text"].tolist(), language))
        if reviews.layout.text
        else None,
    )


def _at(ballots: Ballots, positions: NDArray[np.intp]) -> Ballots:
    """The ballots at these positions, where -1 gives an abstention."""
    taken, absent = ballots.take(positions), positions < 0
    taken.labels[absent], taken.scores[absent] = ABSTAINED, np.nan
    return taken
