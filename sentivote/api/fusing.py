"""`fuse`."""

from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.api.frames import indexed_like
from sentivote.jobs import fusing
from sentivote.reviews import Source
from sentivote.settings import load_settings


def fuse(
    votes: Source,
    out: str | Path | None = None,
    *,
    reviews: Source | None = None,
    gold: Source | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Turn votes that you already have into labels. Returns a row for each review, with `.attrs["summary"]`.

    votes: a file or DataFrame of `id`, `labeler`, `label` and optionally `confidence`.
    out: a file to write the result to, in the format of its extension.
    reviews: a file or DataFrame with the texts and stars of those ids.
    gold: people's labels to learn from, as a file or DataFrame of `id` and `gold`.
    settings: `consensus`, `max_error`, `options`, `seed`, and those that say how to read the reviews.
    """
    labels = fusing.fuse(votes, reviews, gold, load_settings(**settings), Path(out) if out else None)
    return indexed_like(reviews, labels)
