"""The training flow, with a task for each fold, and the scoring flow, with a task for each batch."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from sentivote.engine.inputs import Sources
from sentivote.engine.scoring import Collect, ScoreSummary, score_reviews
from sentivote.engine.training import Training, TrainSummary
from sentivote.files import MANIFEST
from sentivote.flows import cluster
from sentivote.flows.privacy import errors_without_texts
from sentivote.sentiment import LABELS, Floats
from sentivote.settings import Settings, checked
from sentivote.trainers import TrainedStudent
from sentivote.trainers.remote import ScoringBatch

_task = partial(task, cache_policy=NO_CACHE, persist_result=False)


@flow(name="sentivote-train", persist_result=False)
def train_flow(
    source: str | None, out: str, settings: dict[str, Any], folds: int | None = None
) -> TrainSummary:
    """Train on a snapshot or a labelled file. Returns the summary."""
    with errors_without_texts():
        return Training(source, Path(out), folds, checked(Settings, settings, "the flow")).run(_task)


@flow(name="sentivote-score", persist_result=False)
def score_flow(model: str, path: str, out: str, settings: dict[str, Any]) -> ScoreSummary:
    """Score a file or folder. Returns the summary."""
    with errors_without_texts():
        return score_in_tasks(Path(model), path, Path(out), checked(Settings, settings, "the flow"))


@_task(name="score")
def _score_batch(batch: ScoringBatch) -> Floats | None:
    return batch.probabilities()


def score_in_tasks(
    folder: Path, source: Sources, out: Path | None, settings: Settings, collect: Collect | None = None
) -> ScoreSummary:
    """`score_reviews`, with each chunk shared among the workers."""
    workers = cluster.worker_count(settings.dask) if settings.dask else 1

    def predict(model: TrainedStudent, texts: Sequence[str]) -> Floats:
        text_of_row, distinct = pd.factorize(np.array(texts, object))
        probabilities = np.empty((len(distinct), len(LABELS)))

        def submit(worker: int, names: Sequence[str] = ()) -> Any:
            files = {name: (folder / name).read_bytes() for name in names}
            batch = ScoringBatch(model.digest, settings.full_precision, distinct[worker::workers], files)
            return runner.submit(_score_batch, {"batch": batch})

        futures = [submit(worker) for worker in range(min(workers, len(distinct)))]
        futures = [
            submit(worker, [MANIFEST, *model.manifest["files"]]) if future.result() is None else future
            for worker, future in enumerate(futures)
        ]
        for worker, future in enumerate(futures):
            probabilities[worker::workers] = future.result()
        return probabilities[text_of_row]

    with cluster.runner(settings.dask) as runner:
        return score_reviews(folder, source, out, settings, collect, predict)
