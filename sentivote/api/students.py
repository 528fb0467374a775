"""`train`, `score` and `export`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.api.frames import indexed_like
from sentivote.jobs.scoring import Scoring
from sentivote.reviews import Source
from sentivote.settings import load_settings


def train(
    source: Source | None = None, *, out: str | Path, folds: int | None = None, **settings: Any
) -> pd.DataFrame:
    """Train a student and save it. Returns each label's precision, recall and F1, with `.attrs["summary"]`.

    source: a snapshot's number or folder, or a file or DataFrame with a label column; by default the
        latest snapshot.
    out: the model's folder, which must be new or empty.
    folds: cross-validate in this many folds first.
    settings: `student`, `options`, `seed`, `workspace` and the reading settings of docs/settings.md.
    """
    from sentivote.jobs.training import Training, class_table

    training = Training.checked(source, _path(out), folds, load_settings(**settings))
    # Prefect takes seconds to start, so bad input is reported before it is imported.
    from sentivote.flows.server import warm_up

    warm_up()
    from sentivote.flows.students import train_as_flow

    summary = train_as_flow(training)
    return _with_summary(class_table(summary), summary)


def score(model: str | Path, reviews: Source, out: str | Path | None = None, **settings: Any) -> pd.DataFrame:
    """Label reviews with a model. Returns a row for each review, with `.attrs["summary"]`.

    model: the folder that `train` wrote.
    reviews: a file, a folder or a DataFrame.
    out: a file to write the result to, in the format of its extension.
    settings: `dask`, `full_precision`, `workspace` and the reading settings of docs/settings.md.
    """
    chunks: list[pd.DataFrame] = []
    summary = stream_scores(model, reviews, out, chunks.append, **settings)
    return _with_summary(indexed_like(reviews, pd.concat(chunks, ignore_index=True)), summary)


def stream_scores(
    model: str | Path,
    reviews: Source,
    out: str | Path | None,
    collect: Callable[[pd.DataFrame], None] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """`score` in constant memory: each chunk goes to `out` and to `collect`. Returns the summary."""
    scoring = Scoring.checked(
        _path(model), reviews, _path(out) if out else None, load_settings(**settings), collect
    )
    if scoring.settings.dask is None:
        return scoring.carry_out()
    from sentivote.flows.students import score_as_flow

    return score_as_flow(scoring)


def export(model: str | Path, out: str | Path, **settings: Any) -> pd.DataFrame:
    """Write a model as ONNX with its tokenizer. Returns a row for each file, with `.attrs["summary"]`.

    model: the folder that `train` wrote.
    out: the export's folder, which must be new or empty.
    """
    from sentivote.jobs import exporting

    load_settings(**settings)
    summary = exporting.export(_path(model), _path(out))
    return _with_summary(pd.DataFrame(summary["files"]), summary)


def _path(name: str | Path) -> Path:
    return Path(name).expanduser()


def _with_summary(table: pd.DataFrame, summary: dict[str, Any]) -> pd.DataFrame:
    table.attrs["summary"] = summary
    return table
