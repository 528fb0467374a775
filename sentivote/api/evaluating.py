"""`evaluate`."""

import pandas as pd

from sentivote.api.verbs import verb
from sentivote.jobs import evaluating
from sentivote.reviews import Source
from sentivote.settings import Settings


@verb("evaluate")
def evaluate(labels: Source, gold: Source, *, settings: Settings) -> pd.DataFrame:
    """Score the stars, each labeler, the majority and the consensus against gold, a row for each.

    Slices, calibration and the error against the share kept are in `.attrs["summary"]`.

    labels: what `label`, `fuse` or `score` returned or wrote, or a snapshot folder.
    gold: people's labels, as a file or DataFrame of `id` and `gold`. Rows used for fitting are not scored.
    """
    return evaluating.evaluate(labels, gold, settings)
