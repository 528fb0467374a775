"""`fuse`: a consensus method on votes that were cast elsewhere. It needs no workspace."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote.consensus.base import Verdict
from sentivote.consensus.columns import label_columns, with_gold
from sentivote.consensus.sentifuse.weighted import AdaptiveFusion
from sentivote.errors import InputError
from sentivote.jobs.option_names import check_option_names
from sentivote.jobs.settling import fit_consensus, new_consensus, usable_gold
from sentivote.jobs.summary import summarise
from sentivote.reviews import Reviews, Source, check_output, read_gold, read_reviews, read_votes, write_table
from sentivote.reviews.names import quoted
from sentivote.sentiment import ALL_CLASSES, NEUTRAL, NO_LABEL, Mask, Status
from sentivote.settings import Settings
from sentivote.votes import ABSTAINED, Ballots, Evidence


def fuse(
    votes: Source, reviews: Source | None, gold: Source | None, settings: Settings, out: Path | None
) -> pd.DataFrame:
    """The labels table, with the summary in its `attrs`."""
    check_option_names(settings)
    if out:
        check_output(out, [votes, reviews, gold, settings.gold])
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
        rows, evidence = _joined(read, ids, evidence, notes)
    if gold_labels:
        codes = gold_labels.match(rows["id"], rows.get("key"))
        evidence = replace(evidence, gold=codes, classes=ALL_CLASSES if NEUTRAL in codes else classes)
    verdict, summary = _decide(evidence, rows["counted"].to_numpy(bool), settings, notes)

    table = rows[["id", "text", "rating"]].assign(**label_columns(evidence, verdict))
    if gold_labels:
        table["fitted"] = evidence.gold != NO_LABEL
    if read:
        table = table.join(read.others)
    if out:
        write_table(table, out)
    table.attrs["summary"] = summary | {
        "layout": asdict(read.layout) if read else None,
        "notes": notes,
        "out": str(out) if out else None,
    }
    return table


def _bare_rows(ids: pd.Index) -> pd.DataFrame:
    """Rows for ids of which only the votes are known."""
    return pd.DataFrame({"id": ids, "text": "", "rating": np.nan, "stars": np.nan, "counted": True})


def _joined(
    reviews: Reviews, ids: pd.Index, votes: Evidence, notes: list[str]
) -> tuple[pd.DataFrame, Evidence]:
    """A row for each review, in order, and then one for each id that only the votes have."""
    positions = ids.get_indexer(reviews.table["id"])
    unmatched = np.ones(len(ids), bool)
    unmatched[positions[positions >= 0]] = False
    # Row numbers that match only in part, such as from 0 against from 1, would pair votes with other reviews.
    if unmatched.all() or (unmatched.any() and reviews.layout.id is None):
        theirs = f"ids like {quoted(reviews.table['id'][:3])}" if reviews.layout.id else "no id column"
        raise InputError(
            f"The votes have ids like {quoted(ids[unmatched][:3])} that are not among the reviews, which "
            f"have {theirs}. Check the files, or name the reviews' id column with --id."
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
    )


def _at(ballots: Ballots, positions: NDArray[np.intp]) -> Ballots:
    """The ballots at these positions, where -1 gives an abstention."""
    taken, absent = ballots.take(positions), positions < 0
    taken.labels[absent], taken.scores[absent] = ABSTAINED, np.nan
    return taken


def _decide(
    evidence: Evidence, counted: Mask, settings: Settings, notes: list[str]
) -> tuple[Verdict, dict[str, Any]]:
    voted = np.asarray((evidence.labels >= 0).any(axis=1))
    sample = counted & voted if (counted & voted).any() else voted
    consensus = fit_consensus(evidence, sample, settings, counted)
    verdict = consensus.decide(evidence)
    if evidence.texts is not None:
        blank = (evidence.texts == "") & ~voted
        verdict.status[blank], verdict.labels[blank] = Status.NO_TEXT.value, NO_LABEL
        verdict.probabilities[blank] = np.nan
    if isinstance(consensus, AdaptiveFusion) and (evidence.texts is None or not evidence.texts.any()):
        notes.append("Adaptive fusion had no texts to adapt to. Pass them with --reviews FILE.")
    verdict = with_gold(verdict, evidence.gold)
    return verdict, summarise(evidence, verdict, sample) | {
        "consensus": settings.consensus,
        "classes": len(evidence.classes),
        "votes": {ballots.voter.name: int(ballots.voted.sum()) for ballots in evidence.ballots},
        "reliabilities": consensus.reliabilities(),
        "fitted": int((evidence.gold != NO_LABEL).sum()),
        "repeats": int((~counted).sum()),
        "asked": {ballots.voter.name: 0 for ballots in evidence.ballots},
        "cost_usd": 0.0,
    }
