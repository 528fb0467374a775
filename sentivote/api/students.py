"""`train`, `score` and `export`."""

from pathlib import Path

import pandas as pd
from typing_extensions import TypedDict

from sentivote.api.verbs import verb, with_summary
from sentivote.engine.inputs import Sources
from sentivote.engine.scoring import Collect, ScoreSummary, score_reviews
from sentivote.engine.training import Training
from sentivote.files import saved
from sentivote.reviews import Source
from sentivote.reviews.writing import check_new_folder
from sentivote.sentiment import LABELS
from sentivote.settings import Settings
from sentivote.trainers import load_model
from sentivote.votes import simulated_note


class ExportSummary(TypedDict):
    model: str
    student: str
    out: str
    files: list[dict[str, str | int]]
    classes: list[str]
    checked_texts: int
    largest_difference: float
    simulated: list[str]
    notes: list[str]


@verb
def train(
    source: Source | None = None, *, out: str | Path, folds: int | None = None, settings: Settings
) -> pd.DataFrame:
    """Train a student and save it. Returns each label's precision, recall and F1, with `.attrs["summary"]`.

    source: a snapshot's number or folder, or a file or DataFrame with a label column; by default the
        latest snapshot.
    out: the model's folder, which must be new or empty.
    folds: cross-validate in this many folds first.
    """
    # Prefect takes seconds to start, so bad input is reported before it is imported.
    training = Training(source, Path(out).expanduser(), folds, settings)
    if isinstance(source, pd.DataFrame):  # Prefect would store a flow's parameters, texts and all
        summary = training.run()
    else:
        from sentivote.flows.server import prefect_api, warm_up

        warm_up()
        from sentivote.flows.students import train_flow

        name = None if source is None else str(source)
        with prefect_api():
            summary = train_flow(name, str(training.out), settings.model_dump(mode="json"), folds)
    figures = summary["folds"] or summary["validation"]
    rows = [{"label": label, **row} for label, row in figures["per_class"].items()] if figures else []
    table = pd.json_normalize(rows, sep="_").rename(columns=lambda name: name.removesuffix("_mean"))
    return with_summary(table if rows else pd.DataFrame(columns=["label"]), summary)


@verb
def score(
    model: str | Path, reviews: Sources, out: str | Path | None = None, *, settings: Settings
) -> pd.DataFrame:
    """Label reviews with a model. Returns a row for each review, with `.attrs["summary"]`.

    model: the folder that `train` wrote.
    reviews: a file, a folder, a DataFrame or a list of them; or a Series or a list of texts.
    out: a file to write the result to, in the format of its extension.
    """
    chunks: list[pd.DataFrame] = []
    summary = _stream_scores(model, reviews, out, chunks.append, settings=settings)
    return with_summary(pd.concat(chunks, ignore_index=True), summary, reviews)


def _stream_scores(
    model: str | Path,
    reviews: Sources,
    out: str | Path | None,
    collect: Collect | None = None,
    *,
    settings: Settings,
) -> ScoreSummary:
    """`score` in constant memory: each chunk goes to `out` and to `collect`. Returns the summary."""
    folder, file = Path(model).expanduser(), Path(out).expanduser() if out else None
    if settings.dask is None:
        return score_reviews(folder, reviews, file, settings, collect)
    from sentivote.flows.server import prefect_api
    from sentivote.flows.students import score_flow, score_in_tasks

    with prefect_api():
        # Prefect would store a flow's parameters, so rows in memory get tasks and no flow.
        if collect or not file or not isinstance(reviews, str | Path):
            return score_in_tasks(folder, reviews, file, settings, collect)
        return score_flow(str(folder), str(reviews), str(file), settings.model_dump(mode="json"))


stream_scores = verb(_stream_scores, "score")


@verb
def export(model: str | Path, out: str | Path, *, settings: Settings) -> pd.DataFrame:
    """Write a model as ONNX with its tokenizer. Returns a row for each file, with `.attrs["summary"]`.

    model: the folder that `train` wrote.
    out: the export's folder, which must be new or empty.
    """
    from sentivote.trainers.export import write_export

    folder, out = Path(model).expanduser(), Path(out).expanduser()
    check_new_folder(out)
    trained = load_model(folder, full_precision=True)
    with saved(out.resolve()) as draft:
        draft.mkdir()
        checked_texts, difference = write_export(trained, draft)
    summary = ExportSummary(
        model=str(folder),
        student=trained.student.name,
        out=str(out),
        files=[{"file": path.name, "bytes": path.stat().st_size} for path in sorted(out.iterdir())],
        classes=list(LABELS),
        checked_texts=checked_texts,
        largest_difference=difference,
        simulated=trained.manifest["simulated"],
        notes=simulated_note(trained.manifest["simulated"]),
    )
    return with_summary(pd.DataFrame(summary["files"]), summary)
