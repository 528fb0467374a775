"""`fuse`."""

from pathlib import Path

import pandas as pd

from sentivote.api.verbs import verb, with_summary
from sentivote.jobs import fusing
from sentivote.reviews import Source
from sentivote.settings import Settings


@verb("fuse")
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
    labels = fusing.fuse(votes, reviews, gold, settings, Path(out) if out else None)
    return with_summary(labels, labels.attrs["summary"], reviews)
