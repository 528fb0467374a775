"""Whose labels teach best? A student is cross-validated on CEBaB and judged by the crowd workers' labels.

sentivote label DATA/cebab.csv --ask-all
sentivote label DATA/cebab.csv --ask-all --consensus majority
python -m benchmarks.students_cebab DATA .sentivote/snapshots/0001 .sentivote/snapshots/0002
"""

import argparse
import json

import numpy as np

from benchmarks.datasets import load
from benchmarks.students import examples_of, labelled
from sentivote.cli.commands import nested_options
from sentivote.metrics import classification_metrics, paired_bootstrap
from sentivote.sentiment import PROBABILITY_COLUMNS, Status, label_codes, label_names, star_labels
from sentivote.trainers import TrainedStudent, make_student


def out_of_fold(student, options, taught, folds, seed):
    """For each row, the probabilities of a student that was taught by the other folds."""
    fold_of = np.random.default_rng(seed).permutation(len(taught)) % folds
    probabilities = np.empty((len(taught), 3))
    for own in (fold_of == fold for fold in range(folds)):
        examples = examples_of(taught[~own])
        model = TrainedStudent.fit(make_student(student, options, examples.classes, seed), examples)
        probabilities[own] = model.predict_proba(taught["text"][own].tolist())
    return probabilities


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("learned")
    parser.add_argument("majority")
    parser.add_argument("--student", default="bert")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", dest="options", action="append", metavar="NAME.KEY=VALUE")
    arguments = parser.parse_args()
    options = nested_options(arguments.options or [])
    learned, majority = labelled(arguments.learned), labelled(arguments.majority)
    labels_alone = majority[["text", "label", "status"]].assign(**dict.fromkeys(PROBABILITY_COLUMNS, np.nan))
    by_stars = label_names(star_labels(learned["rating"].to_numpy()))
    teachers = {
        "learned": learned,
        "majority": labels_alone,
        "stars": labels_alone.assign(label=by_stars, status=Status.KEPT),
    }
    gold, labels = label_codes(load(arguments.data, "cebab")["gold"]), {}
    for name, taught in teachers.items():
        probabilities = out_of_fold(arguments.student, options, taught, arguments.folds, arguments.seed)
        labels[name] = probabilities.argmax(axis=1)
        metrics = classification_metrics(gold, labels[name], probabilities)
        result = {figure: metrics[figure] for figure in ("rows", "accuracy", "macro_f1", "ece")}
        lead = paired_bootstrap(gold, labels["learned"], labels[name])
        print(json.dumps({"teacher": name, "seed": arguments.seed, **result, "lead": lead}), flush=True)


if __name__ == "__main__":
    main()
