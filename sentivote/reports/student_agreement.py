"""How far a student's labels go with the stars and with labelers' votes, tallied chunk by chunk."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from sentivote.errors import InputError
from sentivote.reviews.ratings import Scale
from sentivote.sentiment import Codes, Floats, star_labels

STARS = "stars"
# For the stars or a labeler: the share of rows with the same label, and Pearson's r; None where undefined.
Agreement = TypedDict(
    "Agreement", {"with": str, "rows": int, "agreement": float | None, "correlation": float | None}
)


class AgreementCounts:
    def __init__(self) -> None:
        self._pairs: dict[str, Counter[tuple[int, float]]] = defaultdict(Counter)

    def add(self, labels: Codes, ratings: Floats, votes: Mapping[str, Codes]) -> None:
        columns = {name: np.where(codes >= 0, codes, np.nan) for name, codes in votes.items()}
        for name, theirs in {STARS: ratings.round(1), **columns}.items():
            self._pairs[name].update(
                pd.DataFrame({"ours": labels, "theirs": theirs}).value_counts().to_dict()
            )

    def summary(self, scale: str | None) -> list[Agreement]:
        return [_compared(name, pairs, scale) for name, pairs in self._pairs.items() if pairs]


def _compared(name: str, pairs: Counter[tuple[int, float]], scale: str | None) -> Agreement:
    (ours, theirs), rows = np.array(list(pairs)).T, np.array(list(pairs.values()))
    their_labels: Any = theirs
    if name == STARS:
        known = Scale.parse(scale) if scale else _usual_scale(theirs, rows)
        on_scale = known.holds(theirs) if known else slice(None)
        ours, theirs, rows = ours[on_scale], theirs[on_scale], rows[on_scale]
        their_labels = star_labels(known.stars(theirs)) if known else None
    same = None if their_labels is None else float(np.average(ours == their_labels, weights=rows))
    correlation = None
    if np.ptp(ours) and np.ptp(theirs):
        covariance = np.cov(ours, theirs, fweights=rows)
        correlation = float(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]))
    return {"with": name, "rows": int(rows.sum()), "agreement": same, "correlation": correlation}


def _usual_scale(ratings: Floats, rows: Floats) -> Scale | None:
    sample = np.repeat(ratings, np.ceil(rows / rows.sum() * 10_000).astype(int))
    try:
        return Scale.of(sample, np.full(len(sample), np.nan), STARS)
    except InputError:  # scoring needs no rating, so an unclear scale only costs this one figure
        return None
