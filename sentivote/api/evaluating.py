"""`evaluate`."""

from typing import Any

import pandas as pd

from sentivote.jobs import evaluating
from sentivote.reviews import Source
from sentivote.settings import load_settings


def evaluate(labels: Source, gold: Source, **settings: Any) -> pd.DataFrame:
    """Score the stars, each labeler, the majority and the consensus against gold, a row for each.

    Slices, calibration and the error against the share kept are in `.attrs["summary"]`.

    labels: what `label`, `fuse` or `score` returned or wrote, or a snapshot folder.
    gold: people's labels, as a file or DataFrame of `id` and `gold`. Rows used for fitting are not scored.
    settings: `scale` or `rating="none"` for the stars, `encoding` for the gold file, and `seed`.
    """
    return evaluating.evaluate(labels, gold, load_settings(**settings))
