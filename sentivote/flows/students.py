"""The training flow, with a task for each fold, and the scoring flow, with a task for each batch."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import quote

from sentivote.flows import cluster
from sentivote.flows.handover import do_handed_work, hand_over
from sentivote.flows.privacy import errors_without_texts
from sentivote.jobs.scoring import Scoring
from sentivote.jobs.training import Metrics, Training
from sentivote.sentiment import LABELS, Floats
from sentivote.settings import Settings, checked
from sentivote.trainers.parcel import Parcel

Summary = dict[str, Any]

TRAIN_FLOW, SCORE_FLOW = "sentivote-train", "sentivote-score"


def _in_a_flow(name: str, work: Callable[[], Summary], **recorded: Any) -> Summary:
    return dict(hand_over(work, _checked_work_flow.with_options(name=name), recorded))


@flow(persist_result=False)
def _checked_work_flow(request: dict[str, Any]) -> Summary:
    """Train or score. The parameter says what, for Prefect's record."""
    summary: Summary = do_handed_work()
    return summary


@task(name="fold", cache_policy=NO_CACHE, persist_result=False)
def _fold(training: Any, number: int, checkpoints: Path) -> Metrics:
    return dict(training.fold(number, checkpoints))


@task(name="fit", cache_policy=NO_CACHE, persist_result=False)
def _finish(training: Any, folds: list[Metrics], checkpoints: Path) -> Summary:
    return dict(training.finish(folds, checkpoints))


def _train(training: Training) -> Summary:
    with training.resumable() as checkpoints:
        folds = [_fold(quote(training), number, checkpoints) for number in range(training.folds)]
        return _finish(quote(training), folds, checkpoints)


def train_as_flow(training: Training) -> Summary:
    source = training.taught.origin["source"]
    return _in_a_flow(TRAIN_FLOW, partial(_train, training), source=source, out=str(training.out))


@flow(name=TRAIN_FLOW, persist_result=False)
def train_flow(source: str | None, out: str, settings: dict[str, Any], folds: int | None = None) -> Summary:
    """Train on a snapshot or a labelled file; the flow to deploy. Returns the summary."""
    with errors_without_texts():
        return _train(Training.checked(source, Path(out), folds, checked(Settings, settings, "the flow")))


class _Batch:
    """Texts and their model. Neither Prefect nor Dask looks inside a plain object."""

    def __init__(self, parcel: Parcel, texts: Any) -> None:
        self.parcel, self.texts = parcel, texts


@task(name="score", cache_policy=NO_CACHE, persist_result=False)
def _score_batch(batch: _Batch) -> Floats | None:
    model = batch.parcel.opened()
    return None if model is None else model.predict_proba(batch.texts)


def _predict(runner: Any, parcel: Parcel, workers: int, texts: Sequence[str]) -> Floats:
    """A batch for each worker. The model's files travel only once a worker turns out to lack them."""

    def submit(sent: Parcel, batch: slice) -> Any:
        return runner.submit(_score_batch, {"batch": _Batch(sent, distinct[batch])})

    text_of_row, distinct = pd.factorize(np.array(texts, object))
    batches = [slice(worker, None, workers) for worker in range(min(workers, len(distinct)))]
    first_tries = [submit(parcel.label_only(), batch) for batch in batches]
    answers = [
        future if future.result() is not None else submit(parcel, batch)
        for future, batch in zip(first_tries, batches, strict=True)
    ]
    probabilities = np.empty((len(distinct), len(LABELS)))
    for batch, future in zip(batches, answers, strict=True):
        probabilities[batch] = future.result()
    return probabilities[text_of_row]


def _score(scoring: Scoring) -> Summary:
    address = scoring.settings.dask
    workers = cluster.worker_count(address) if address else 1
    parcel = Parcel.of(scoring.folder, scoring.model, scoring.settings.full_precision)
    with cluster.runner(address) as runner:
        return scoring.carry_out(partial(_predict, runner, parcel, workers))


def score_as_flow(scoring: Scoring) -> Summary:
    return _in_a_flow(SCORE_FLOW, partial(_score, scoring), model=str(scoring.folder), out=str(scoring.out))


@flow(name=SCORE_FLOW, persist_result=False)
def score_flow(model: str, path: str, out: str, settings: dict[str, Any]) -> Summary:
    """Score a file or folder; the flow to deploy. Returns the summary."""
    with errors_without_texts():
        return _score(Scoring.checked(Path(model), path, Path(out), checked(Settings, settings, "the flow")))
