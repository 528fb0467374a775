"""How far the labelers agree: Krippendorff's nominal alpha, beside raw agreement."""

from collections.abc import Sequence
from itertools import combinations

import krippendorff
import numpy as np
from numpy.typing import NDArray

from sentivote.consensus.majority import vote_counts
from sentivote.sentiment import LABELS, Codes
from sentivote.summaries import Agreement, Measured
from sentivote.votes import Evidence

# Krippendorff's own bands, by their lowest alpha.
BANDS = {"strong": 0.8, "moderate": 0.667, "low": -np.inf}


def agreement(evidence: Evidence, consensus_labels: Codes | None = None) -> Agreement:
    """Agreement of the whole panel, of each pair of labelers, and of each with the consensus; JSON-safe.

    `rows` have at least two votes, `raw` is the chance that two votes on such a row are the same, and
    `shares` divides all votes among the labels. Where `alpha` is None, `reason` says why.
    """
    votes = {ballots.voter.name: ballots.labels for ballots in evidence.ballots}
    overall = _measure(*votes.values())
    alpha, totals = overall["alpha"], vote_counts(evidence.labels).sum(axis=0)
    return {
        **overall,
        "band": None if alpha is None else next(band for band, lowest in BANDS.items() if alpha >= lowest),
        "reason": None if alpha is not None else _why_undefined(overall["rows"]),
        "shares": dict(zip(LABELS, (totals / max(totals.sum(), 1)).tolist(), strict=True)),
        "pairs": [{"a": a, "b": b, **_measure(votes[a], votes[b])} for a, b in combinations(votes, 2)],
        "to_consensus": []
        if consensus_labels is None
        else [{"labeler": name, **_measure(labels, consensus_labels)} for name, labels in votes.items()],
    }


def _measure(*columns: Codes) -> Measured:
    counts, rows = _patterns(columns)
    if not len(counts):
        return {"alpha": None, "raw": None, "rows": 0}
    votes = counts.sum(axis=1)
    raw = np.average((counts * (counts - 1)).sum(axis=1) / (votes * (votes - 1)), weights=votes * rows)
    alpha = None
    if counts.any(axis=0).sum() > 1:
        # Unanimous rows add to alpha just what one row with all their votes does, and are most of the work.
        unanimous = counts.max(axis=1) == votes
        units = np.vstack(
            [counts[unanimous] * rows[unanimous, None], counts[~unanimous].repeat(rows[~unanimous], axis=0)]
        )
        # Rounding keeps an exact 0 or 0.8 from landing a hair to one side.
        alpha = round(float(krippendorff.alpha(value_counts=units, level_of_measurement="nominal")), 12) + 0.0
    return {"alpha": alpha, "raw": float(raw), "rows": int(rows.sum())}


def _patterns(columns: Sequence[Codes]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The distinct counts of votes by label, in rows of two or more votes, and how many rows have each."""
    shape = (len(columns) + 1,) * len(LABELS)
    codes = np.ravel_multi_index(tuple(vote_counts(np.stack(columns).T).T), shape)
    codes, rows = np.unique(codes, return_counts=True)
    counts = np.column_stack(np.unravel_index(codes, shape))
    paired = counts.sum(axis=1) >= 2
    return counts[paired], rows[paired]


def _why_undefined(rows: int) -> str:
    return "all the votes that can be compared are the same" if rows else "no row has two votes to compare"
