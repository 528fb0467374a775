"""`train`, `score` and `export`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.api.verbs import verb, with_summary
from sentivote.jobs.scoring import Scoring
from sentivote.reviews import Source
from sentivote.settings import Settings


@verb("train")
def train(
    source: Source | None = None, *, out: str | Path, folds: int | None = None, settings: Settings
) -> pd.DataFrame:
    """Train a student and save it. Returns each label's precision, recall and F1, with `.attrs["summary"]`.

    source: a snapshot's number or folder, or a file or DataFrame with a label column; by default the
        latest snapshot.
    out: the model's folder, which must be new or empty.
    folds: cross-validate in this many folds first.
    """
    from sentivote.jobs.training import Training, class_table

    training = Training.checked(source, _path(out), folds, settings)
    # Prefect takes seconds to start, so bad input is reported before it is imported.
    from sentivote.flows.server import warm_up

    warm_up()
    from sentivote.flows.students import train_as_flow

    summary = train_as_flow(training)
    return with_summary(class_table(summary), summary)


@verb("score")
def score(
    model: str | Path, reviews: Source, out: str | Path | None = None, *, settings: Settings
) -> pd.DataFrame:
    """Label reviews with a model. Returns a row for each review, with `.attrs["summary"]`.

    model: the folder that `train` wrote.
    reviews: a file, a folder or a DataFrame.
    out: a file to write the result to, in the format of its extension.
    """
    chunks: list[pd.DataFrame] = []
    summary = _scores(model, reviews, out, chunks.append, settings)
    return with_summary(pd.concat(chunks, ignore_index=True), summary, reviews)


@verb("score")
def stream_scores(
    model: str | Path,
    reviews: Source,
    out: str | Path | None,
    collect: Callable[[pd.DataFrame], None] | None = None,
    *,
    settings: Settings,
) -> dict[str, Any]:
    """`score` in constant memory: each chunk goes to `out` and to `collect`. Returns the summary."""
    return _scores(model, reviews, out, collect, settings)


def _scores(
    model: str | Path,
    reviews: Source,
    out: str | Path | None,
    collect: Callable[[pd.DataFrame], None] | None,
    settings: Settings,
) -> dict[str, Any]:
    scoring = Scoring.checked(_path(model), reviews, _path(out) if out else None, settings, collect)
    if scoring.settings.dask is None:
        return scoring.carry_out()
    from sentivote.flows.students import score_as_flow

    return score_as_flow(scoring)


@verb("export")
def export(model: str | Path, out: str | Path, *, settings: Settings) -> pd.DataFrame:
    """Write a model as ONNX with its tokenizer. Returns a row for each file, with `.attrs["summary"]`.

    model: the folder that `train` wrote.
    out: the export's folder, which must be new or empty.
    """
    from sentivote.jobs import exporting

    summary = exporting.export(_path(model), _path(out))
    return with_summary(pd.DataFrame(summary["files"]), summary)


def _path(name: str | Path) -> Path:
    return Path(name).expanduser()
