"""Our SentiFuse methods beside the paper's figures, with its three pools on its three data sets.

    python -m benchmarks.sentifuse DATA_FOLDER WORK_FOLDER

The students and the votes stay in WORK_FOLDER, so a second run with the same sizes only fuses.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

import sentivote
from benchmarks.datasets import load
from sentivote.consensus import make_consensus
from sentivote.metrics import classification_metrics, paired_bootstrap
from sentivote.sentiment import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, TWO_CLASSES, label_codes
from sentivote.store.workspace import Workspace

SETS = ("airline", "goemotions", "sentiment140")
DISTILBERT = "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BERT = "hf:nlptown/bert-base-multilingual-uncased-sentiment"
# A lexicon, a transformer, and the classifier of a TF-IDF student. DistilBERT also stands in for RoBERTa.
POOLS = {
    1: ("vader", DISTILBERT, "logistic"),
    2: ("textblob", DISTILBERT, "svm"),
    3: ("afinn", BERT, "xgboost"),
}
BEST_SINGLE = "best single voter"

# Tables 1 to 3 of the paper, in percent.
PAPER = pd.read_csv(Path(__file__).with_name("sentifuse_paper.csv"), index_col=["pool", "method"])
METHODS = [*PAPER.loc[2].index, "learned"]


def split(folder, name, sizes, seed):
    """Samples of a stratified 80-10-10 split of the distinct texts, as positive against the rest."""
    rows = load(folder, name).drop_duplicates("text")
    rows["gold"] = rows["gold"].replace("neutral", "negative")
    training, rest = train_test_split(rows, train_size=0.8, stratify=rows["gold"], random_state=seed)
    parts = [training, *train_test_split(rest, train_size=0.5, stratify=rest["gold"], random_state=seed)]
    return [part.head(size) for part, size in zip(parts, sizes, strict=True)]


def pool_votes(training, rows, work):
    """Each pool's evidence on `rows`, from `sentivote label` with the students on the panel."""
    panels = {}
    for pool, (lexicon, transformer, classifier) in POOLS.items():
        student = work / classifier
        if not student.exists():
            options = {"tfidf": {"classifier": classifier}}
            sentivote.train(training, student="tfidf", options=options, out=student, workspace=work / "votes")
        panels[pool] = (lexicon, transformer, f"student:{student}")
    everyone = list(dict.fromkeys(name for panel in panels.values() for name in panel))
    settings = {"consensus": "majority", "ask_all": True, "language": "en", "workspace": work / "votes"}
    sentivote.label(rows[["id", "text"]], labelers=everyone, **settings)

    evidence = Workspace(work / "votes").snapshot().evidence()
    evidence = replace(evidence, gold=label_codes(rows["gold"]), classes=TWO_CLASSES)
    ballots = {each.voter.name: neutral_as_rest(each) for each in evidence.ballots}
    return {pool: replace(evidence, ballots=tuple(map(ballots.get, panel))) for pool, panel in panels.items()}


def neutral_as_rest(ballots):
    score_classes = tuple(NEGATIVE if code == NEUTRAL else code for code in ballots.voter.score_classes)
    voter = replace(ballots.voter, score_classes=score_classes, classes=TWO_CLASSES)
    labels = np.where(ballots.labels == NEUTRAL, NEGATIVE, ballots.labels).astype(np.int8)
    return replace(ballots, voter=voter, labels=labels)


def positive_or_rest(labels):
    """A tie or an abstention is not positive."""
    return np.where(labels == POSITIVE, POSITIVE, NEGATIVE).astype(np.int8)


def predictions(evidence, validation_rows, seed):
    """Each method's labels for the test rows, which follow the validation rows that it is fitted to."""
    validation, test = evidence.take(slice(validation_rows)), evidence.take(slice(validation_rows, None))
    best = (positive_or_rest(validation.labels) == validation.gold[:, None]).mean(axis=0).argmax()
    labels = {BEST_SINGLE: test.labels[:, best]}
    unlabelled = replace(validation, gold=np.full(len(validation), NO_LABEL, np.int8))
    for name in METHODS:
        labels[name] = make_consensus(name, seed=seed).fit(unlabelled, validation).decide(test).labels
    return test.gold, {name: positive_or_rest(codes) for name, codes in labels.items()}


def cells(name, pool, gold, labels):
    """Our accuracy and F1 with the paper's in brackets, by method."""
    column, paper = {}, PAPER.loc[pool, [f"{name}_accuracy", f"{name}_f1"]]
    for method, codes in labels.items():
        metrics = classification_metrics(gold, codes)
        column[method] = (
            f"{100 * metrics['accuracy']:.1f} / {100 * metrics['per_class']['positive']['f1']:.1f}"
        )
        if method in paper.index:
            column[method] += " ({:.1f} / {:.1f})".format(*paper.loc[method])
    for baseline in (BEST_SINGLE, "average"):
        lead = paired_bootstrap(gold, labels["feature-fusion"], labels[baseline])
        column[f"feature-fusion less {baseline}"] = "{:+.1f} [{:+.1f}, {:+.1f}]".format(
            *(100 * lead[key] for key in ("difference", "low", "high"))
        )
    return column


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument(
        "--rows", nargs=3, type=int, default=(10_000, 1000, 1400), help="train, validate, test"
    )
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    tables = {pool: {} for pool in POOLS}
    for name in arguments.sets:
        training, validation, test = split(arguments.data, name, arguments.rows, arguments.seed)
        positive = (test["gold"] == "positive").mean()
        print(
            f"{name}: {len(training):,} + {len(validation):,} + {len(test):,} rows, {positive:.1%} positive"
        )
        work = arguments.work / f"{name}-{len(training)}-{arguments.seed}"
        for pool, evidence in pool_votes(training, pd.concat([validation, test]), work).items():
            tables[pool][name] = cells(name, pool, *predictions(evidence, len(validation), arguments.seed))
    for pool, columns in tables.items():
        print(f"\nPool {pool}: {', '.join(POOLS[pool])}\n{pd.DataFrame(columns).to_string()}")


if __name__ == "__main__":
    main()
