"""An ensemble student on its paper's data: each member alone, their plain average, and the whole.

python -m benchmarks.ensembles DATA_FOLDER lasso-vote airline imdb sentiment140
python -m benchmarks.ensembles DATA_FOLDER sbert-wgan arabic
python -m benchmarks.ensembles DATA_FOLDER multi-view waimai hotels --set global_encoder=NAME
"""

import argparse
import time

import numpy as np
import pandas as pd

from benchmarks import datasets
from sentivote.inference import softmax
from sentivote.metrics import classification_metrics, paired_bootstrap
from sentivote.sentiment import TWO_CLASSES, label_codes
from sentivote.trainers import TrainedStudent, make_student
from sentivote.trainers.examples import Examples
from sentivote.trainers.splits import folds

MEMBERS = {
    "lasso-vote": ["SVM", "naive Bayes", "forest"],
    "sbert-wgan": ["logistic", "SVM", "XGBoost"],
    "multi-view": ["global view", "sequence view", "local view", "meta-learner"],
}


def five_folds(folder, name, rows=None):
    """A set's negative and positive texts, as five (training, test) pairs that share no near-copies."""
    table = datasets.load(folder, name, rows)
    codes = label_codes(table["gold"])
    wanted = np.isin(codes, TWO_CLASSES) & (table["text"] != "").to_numpy()
    return list(folds(Examples.of(list(table["text"][wanted]), codes[wanted]), 5, seed=0))


def predictions(student, options, training, test):
    """The gold label of each test text, and the label that each part of the ensemble gives it."""
    model = TrainedStudent.fit(make_student(student, {student: options}, training.classes), training)
    members = model.student.member_logits(list(test.texts))
    whole = model.student.vote.log_probabilities(members)
    scores = dict(zip(MEMBERS[student], members, strict=True))
    scores["plain average"] = sum(softmax(logits) for logits in members[:3])
    classes = np.array(test.classes, np.int8)
    return pd.DataFrame(
        {
            "gold": test.codes,
            **{part: classes[values.argmax(axis=1)] for part, values in scores.items()},
            "whole": model.calibration.probabilities(whole, test.classes).argmax(axis=1).astype(np.int8),
        }
    )


def comparison(labels):
    """In percent; `gain` is the whole's accuracy less the part's, with its 95% paired bootstrap interval."""
    gold, rows = labels["gold"].to_numpy(), {}
    for part in labels.columns.drop("gold"):
        metrics = classification_metrics(gold, labels[part].to_numpy())
        gain = paired_bootstrap(gold, labels["whole"].to_numpy(), labels[part].to_numpy())
        rows[part] = [metrics["accuracy"], metrics["mcc"], gain["difference"], gain["low"], gain["high"]]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["accuracy", "mcc", "gain", "low", "high"])
    return (100 * table).round(2)


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("student", choices=MEMBERS)
    parser.add_argument("sets", nargs="+", choices=datasets.FILES)
    parser.add_argument(
        "--set", action="append", default=[], type=lambda text: text.split("=", 1), metavar="NAME=VALUE"
    )
    return parser


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--folds", nargs="+", type=int, default=range(5), help="which of 0 to 4 to test on")
    arguments = parser.parse_args()
    for name in arguments.sets:
        splits, parts = five_folds(arguments.folder, name), []
        for fold in arguments.folds:
            started = time.perf_counter()
            parts.append(predictions(arguments.student, dict(arguments.set), *splits[fold]))
            accuracy = (parts[-1]["whole"] == parts[-1]["gold"]).mean()
            print(f"{name}, fold {fold}: {accuracy:.2%} in {time.perf_counter() - started:.1f} s", flush=True)
        labels = pd.concat(parts)
        print(f"{name}: {len(labels):,} test texts\n{comparison(labels).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
