"""How confident a row must be to be kept: one threshold for each label."""

from dataclasses import dataclass

import numpy as np

from sentivote.sentiment import ALL_CLASSES, Codes, Floats, Mask

NEVER = 2.0  # a confidence that no row has

_SHARE_TO_KEEP = 0.885
_ALWAYS_UNSURE_BELOW, _NEVER_UNSURE_FROM = 0.51, 0.7
# Neutral is never as certain as the other labels, so one threshold for all could remove it altogether.
_SPARED_BY_DEFAULT, _SPARED_UNDER_MAX_ERROR = 0.6, 0.2
_FEWEST_ROWS_TO_SPARE = 10
_MOST_COST_OF_SPARING = 0.2


@dataclass(frozen=True)
class Guesses:
    """Rows that only their confidence can stop from being kept."""

    labels: Codes
    confidence: Floats


def default_thresholds(guesses: Guesses, rows: int) -> Floats:
    """Drop the most doubtful, until about nine in ten of all `rows` are left."""
    ranked = np.sort(guesses.confidence)[::-1]
    place = int(_SHARE_TO_KEEP * rows)
    last_kept = ranked[place] if place < len(ranked) else 0
    threshold = np.clip(last_kept, _ALWAYS_UNSURE_BELOW, _NEVER_UNSURE_FROM)
    return np.minimum(threshold, _sparing(guesses, _SPARED_BY_DEFAULT))


def thresholds_for(max_error: float, guesses: Guesses, checked: Guesses, wrong: Mask) -> Floats:
    """Keep as many rows as `max_error` allows. `checked` are gold rows, of which `wrong` were missed."""
    plain, sparing = (
        _lowest_within(max_error, caps, guesses, checked, wrong)
        for caps in (np.full(len(ALL_CLASSES), NEVER), _sparing(guesses, _SPARED_UNDER_MAX_ERROR))
    )
    kept_plain, kept_sparing = ((guesses.confidence >= one[guesses.labels]).sum() for one in (plain, sparing))
    return sparing if kept_sparing >= (1 - _MOST_COST_OF_SPARING) * kept_plain else plain


def _sparing(guesses: Guesses, share: float) -> Floats:
    """For each label, the threshold that keeps this share of its rows."""
    by_label = [guesses.confidence[guesses.labels == label] for label in ALL_CLASSES]
    return np.array(
        [
            np.quantile(some, 1 - share, method="lower") if len(some) >= _FEWEST_ROWS_TO_SPARE else NEVER
            for some in by_label
        ]
    )


def _lowest_within(max_error: float, caps: Floats, guesses: Guesses, checked: Guesses, wrong: Mask) -> Floats:
    candidates = np.unique(guesses.confidence)

    def total(rows: Guesses, values: Floats) -> Floats:
        """The sum of `values` over the rows that each candidate keeps."""
        standing = np.where(rows.confidence >= caps[rows.labels], NEVER, rows.confidence)
        passed = np.searchsorted(candidates, standing, side="right")
        return np.bincount(passed, values, len(candidates) + 1)[::-1].cumsum()[::-1][1:]

    error = total(guesses, 1 - guesses.confidence) / total(guesses, np.ones(len(guesses.labels)))
    if len(wrong):
        # Gold may have been picked for being hard, so its error is not the file's. It does show by what
        # factor the confidences understate the error. One more miss is counted, against a lucky streak.
        error *= (total(checked, wrong.astype(float)) + 3) / (total(checked, 1 - checked.confidence) + 2)
    within = candidates[error <= max_error]
    return np.minimum(within[0], caps) if len(within) else np.full_like(caps, NEVER)
