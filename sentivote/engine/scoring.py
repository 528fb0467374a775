"""Score reviews with a model, a chunk at a time, in memory that does not grow with the rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from sentivote.engine.inputs import Sources, as_table, check_out, columns_read
from sentivote.progress import progress_bar
from sentivote.reports.student_agreement import Agreement, AgreementCounts
from sentivote.reviews import (
    Reviews,
    Source,
    as_written,
    detect_languages,
    iter_reviews,
    table_writer,
)
from sentivote.reviews.cells import as_text
from sentivote.reviews.labels_file import settings_for, vote_columns
from sentivote.reviews.reading import files_of
from sentivote.sentiment import (
    LABELS,
    NO_LABEL,
    PROBABILITY_COLUMNS,
    UNKNOWN_LANGUAGE,
    Floats,
    Status,
    label_codes,
    label_names,
)
from sentivote.settings import Settings
from sentivote.store.workspace import Workspace
from sentivote.summaries import ColumnsRead
from sentivote.trainers import TrainedStudent, load_model
from sentivote.trainers.manifest import taught_languages

Predict = Callable[[TrainedStudent, Sequence[str]], Floats]
Collect = Callable[[pd.DataFrame], None]

CHUNK_ROWS = 20_000
UNSURE_BELOW = 0.5
_MOST_NOTES = 10


class ScoreSummary(TypedDict):
    model: str
    out: str | None
    student: str
    rows: int
    status: dict[str, int]
    labels: dict[str, int]
    fitted: int
    agreement: list[Agreement]
    languages: list[str]
    other_languages: dict[str, int]
    simulated: list[str]
    layout: ColumnsRead
    notes: list[str]


def score_reviews(
    folder: Path,
    source: Sources,
    out: Path | None,
    settings: Settings,
    collect: Collect | None = None,
    predict: Predict = TrainedStudent.predict_proba,
) -> ScoreSummary:
    """Each scored chunk goes to `out` and to `collect`."""
    source, settings = as_table(source, settings)
    files = files_of(source, settings)
    if out:
        check_out(out, settings, files)
    model = load_model(folder, settings.full_precision)
    statuses, labels, languages = Counter[str](), Counter[str](), Counter[str]()
    agreement, fitted, notes = AgreementCounts(), 0, list[str]()
    with (
        table_writer(out) if out else nullcontext(None) as write,
        Workspace(settings.workspace).ledger(optional=True) as ledger,
        progress_bar("Scoring", None, "rows") as bar,
    ):
        for reviews in _chunks(files, settings):
            table, done = reviews.table, statuses.total()
            seen, has_text = model.saw(table["key"].tolist()), (table["text"] != "").to_numpy()
            if not done:
                layout = columns_read(reviews)
                # The columns are fixed by the first chunk, and a later one may hold a training text.
                mark_fitted = seen.any() or len(files) > 1 or len(table) >= CHUNK_ROWS // 2
            scores = _scores(table, predict(model, table["text"][has_text].tolist()))
            scores = scores.assign(fitted=seen) if mark_fitted else scores
            for receive in filter(None, (write, collect)):
                receive(pd.concat([scores, reviews.others], axis=1))

            where = (
                f"Rows {done + 1:,} to {done + len(table):,}: " if done or len(table) >= CHUNK_ROWS else ""
            )
            notes = [*notes, *(where + note for note in reviews.notes)][:_MOST_NOTES]
            fitted += int(seen.sum())
            statuses.update(scores["status"].value_counts().to_dict())
            labels.update(scores["label"].value_counts().to_dict())
            languages.update(_languages(table["text"][has_text], settings))
            new = has_text & ~seen
            votes = ledger.labels_of(table["key"][new].tolist())
            votes |= {name: label_codes(cast[new]) for name, cast in vote_columns(reviews.others).items()}
            agreement.add(label_codes(scores["label"][new]), table["rating"][new].to_numpy(), votes)
            bar.update(len(table))
    taught = taught_languages(model.manifest)
    return ScoreSummary(
        model=str(folder),
        out=str(out) if out else None,
        student=model.student.name,
        rows=statuses.total(),
        status=dict(statuses.most_common()),
        labels={label: labels[label] for label in LABELS},
        fitted=fitted,
        agreement=agreement.summary(settings.scale),
        languages=taught,
        other_languages={
            code: rows
            for code, rows in languages.most_common()
            if taught and code not in (*taught, UNKNOWN_LANGUAGE)
        },
        simulated=model.manifest["simulated"],
        layout=layout,
        notes=notes,
    )


def _chunks(files: list[Source], settings: Settings) -> Iterator[Reviews]:
    """Chunks of one file as it is read, or of several with the other columns of them all, as text."""

    def chunks(file: Source) -> Iterator[Reviews]:
        return iter_reviews(file, settings_for(file, settings), CHUNK_ROWS)

    if len(files) == 1:
        yield from chunks(files[0])
        return
    columns = list(dict.fromkeys(name for file in files for name in next(chunks(file)).others))
    rows = 0
    for chunk in (chunk for file in files for chunk in chunks(file)):
        if chunk.layout.id is None:
            chunk.table["id"] = as_text(pd.Series(range(rows + 1, rows + 1 + len(chunk.table))))
        rows += len(chunk.table)
        others = chunk.others.reindex(columns=columns, fill_value="")
        yield replace(chunk, others=others.assign(**{name: as_text(others[name]) for name in columns}))


def _scores(table: pd.DataFrame, predicted: Floats) -> pd.DataFrame:
    """`predicted` has a row for each review that has a text."""
    has_text = (table["text"] != "").to_numpy()
    probabilities = np.full((len(table), len(LABELS)), np.nan)
    probabilities[has_text] = predicted
    confidence = probabilities.max(axis=1)
    status = np.select([~has_text, confidence < UNSURE_BELOW], [Status.NO_TEXT, Status.UNSURE], Status.KEPT)
    return table[["id", "text", "rating"]].assign(
        text=as_written(table),
        label=label_names(np.where(has_text, probabilities.argmax(axis=1), NO_LABEL)),
        confidence=confidence.round(6),
        **dict(zip(PROBABILITY_COLUMNS, probabilities.round(6).T, strict=True)),
        status=pd.array(status, dtype="str"),
    )


def _languages(texts: pd.Series, settings: Settings) -> dict[str, int]:
    copies = texts.value_counts()
    return dict(
        copies.groupby(np.array(detect_languages(copies.index.tolist(), settings.language))).sum().items()
    )
