"""Students on Flipkart: accuracy on one fixed test set, training time, scoring speed and size.

sentivote label DATA/flipkart_product.csv.zip --ask-all
python -m benchmarks.students .sentivote/snapshots/0001 tfidf gru plain-gru --rows 21000 [--folds 5]
"""

import argparse
import json
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from sentivote.cli.commands import nested_options
from sentivote.metrics import classification_metrics
from sentivote.sentiment import PROBABILITY_COLUMNS, Status, label_codes
from sentivote.store.snapshot import Snapshot
from sentivote.trainers import TrainedStudent, load_model, make_student
from sentivote.trainers.examples import Examples
from sentivote.trainers.hints import hints_of
from sentivote.trainers.near_copies import near_copy_groups

TEST_ROWS, MOST_TRAINING_ROWS = 30_000, 100_000
PLAIN_GRU = "plain-gru"


def labelled(snapshot_folder):
    """A snapshot's rows, with a `hint_` column for each of the teachers' scores."""
    snapshot = Snapshot.open(Path(snapshot_folder))
    hints = pd.DataFrame(hints_of(snapshot.evidence())).add_prefix("hint_")
    return snapshot.table[["id", "text", "rating", "label", "status", *PROBABILITY_COLUMNS]].join(hints)


def split(snapshot_folder, rows):
    """Training rows, the fixed test rows, and spare rows on which to choose recipes; all drawn at random."""
    table = labelled(snapshot_folder).sample(frac=1, random_state=0)
    parts = table[TEST_ROWS : TEST_ROWS + rows], table[:TEST_ROWS], table[TEST_ROWS + MOST_TRAINING_ROWS :]
    return tuple(part.dropna(subset="label") for part in parts)


def examples_of(rows):
    kept = rows[rows["status"] == Status.KEPT]
    probabilities, hints = kept[PROBABILITY_COLUMNS].to_numpy(), kept.filter(like="hint_").to_numpy()
    return Examples.of(kept["text"], label_codes(kept["label"]), probabilities, hints)


def unseen(test, training):
    """Which test rows have no near-copy among the training rows."""
    text_of_row, texts = pd.factorize(pd.concat([test["text"], training["text"]]))
    groups = pd.Series(near_copy_groups(texts.tolist())[text_of_row])
    return ~groups[: len(test)].isin(groups[len(test) :]).to_numpy()


def figures(rows, probabilities):
    metrics = classification_metrics(label_codes(rows["label"]), probabilities.argmax(axis=1), probabilities)
    f1 = {f"{label}_f1": each["f1"] for label, each in metrics["per_class"].items()}
    return {name: metrics[name] for name in ("rows", "accuracy", "ece")} | f1


def trained(student, training, options, seed, folder):
    """The model as `score` would load it, and its training seconds."""
    if student == PLAIN_GRU:
        from benchmarks.plain_gru import PlainGru

        kept = training[training["status"] == Status.KEPT]
        model = PlainGru(kept["text"].tolist(), label_codes(kept["label"]), seed)
        return model, model.seconds
    started = time.perf_counter()
    examples = examples_of(training)
    checkpoints = folder.with_suffix(".checkpoints")
    checkpoints.mkdir(parents=True, exist_ok=True)
    TrainedStudent.fit(make_student(student, options, examples.classes, seed), examples, checkpoints).save(
        folder
    )
    seconds = time.perf_counter() - started
    return load_model(folder), seconds


def measure(student, training, test, options=None, seed=0, own_fold=None, folder=None):
    """One row of results. "random" is the paper's kind of split: test rows may repeat training texts."""
    with TemporaryDirectory() as scratch:
        folder = folder or Path(scratch, "model")
        model, training_seconds = trained(student, training, options, seed, folder)
        texts = test["text"].tolist()
        model.predict_proba(texts[:10])
        started = time.perf_counter()
        probabilities = model.predict_proba(texts)
        result = {
            "student": student,
            "rows": len(training),
            "training_seconds": training_seconds,
            "rows_a_second": len(texts) / (time.perf_counter() - started),
            "megabytes": sum(file.stat().st_size for file in folder.rglob("*")) / 1e6,
            "peak_gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
        }
        if own_fold is not None:
            own_fold = own_fold[own_fold["status"] == Status.KEPT]
            result["own_fold"] = figures(own_fold, model.predict_proba(own_fold["text"].tolist()))
    kept, new = (test["status"] == Status.KEPT).to_numpy(), unseen(test, training)
    chosen = {"random_kept": kept, "random_all": slice(None), "unseen_kept": kept & new, "unseen_all": new}
    return result | {name: figures(test[rows], probabilities[rows]) for name, rows in chosen.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot", type=Path)
    parser.add_argument("students", nargs="+")
    parser.add_argument("--rows", type=int, default=21_000)
    parser.add_argument("--folds", type=int, help="random folds of the training rows, as in the paper")
    parser.add_argument("--set", dest="options", action="append", metavar="NAME.KEY=VALUE")
    parser.add_argument("--save", type=Path, help="a folder in which to keep the models")
    arguments = parser.parse_args()
    options = nested_options(arguments.options or [])
    training, test, _ = split(arguments.snapshot, arguments.rows)
    for student in arguments.students:
        for fold in range(arguments.folds or 0):
            own = np.arange(len(training)) % arguments.folds == fold
            result = measure(student, training[~own], test, options, fold, training[own])
            print(json.dumps(result), flush=True)
        if not arguments.folds:
            folder = arguments.save and arguments.save / student
            print(json.dumps(measure(student, training, test, options, folder=folder)), flush=True)


if __name__ == "__main__":
    main()
