"""The whole `label` command beside the same panel as a careful user would script it.

    python -m benchmarks.labeling DATA_FOLDER flipkart WORK_FOLDER [--labelers a,b] [--rows N] [--time WAY]

The baseline (lexicons in a loop, sorted pipelines in batches of 32) is timed on a random sample and scaled to
all rows. The same sample gets every vote in full precision, for the labels to be compared with.
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.commands import sentivote
from benchmarks.datasets import FILES, load
from benchmarks.inference import LEXICONS, plain_loop, sorted_pipeline, timed
from sentivote.engine.snapshots import refitted
from sentivote.files import remove
from sentivote.labelers import make_labeler
from sentivote.options import DEFAULT_PANEL
from sentivote.reviews import detect_languages
from sentivote.sentiment import label_names
from sentivote.store.workspace import Workspace

WAYS = {"default": (), "ask-all": ("--ask-all",)}


def baseline_seconds(panel, texts, rows):
    seconds = 0
    for spec in panel:
        labeler = make_labeler(spec)
        known = [
            text for text, code in zip(texts, detect_languages(texts), strict=True) if labeler.knows(code)
        ]
        if not known:
            continue
        _, rate = timed((plain_loop if spec in LEXICONS else sorted_pipeline)(labeler), known)
        print(f"baseline, {spec}: {rate:,.1f} texts a second", flush=True)
        seconds += rows * len(known) / len(texts) / rate
    return seconds


def compare(work, reviews, sample):
    labels = {name: pd.read_parquet(work / f"{name}.parquet")["label"].fillna("") for name in WAYS}
    print(f"default equals ask-all on {(labels['default'] == labels['ask-all']).mean():.1%} of all rows")
    consensus, _ = refitted(Workspace(work / "ask-all").snapshot())
    codes = consensus.decide(Workspace(work / "exact").snapshot().evidence()).labels
    exact = pd.Series(label_names(codes), sample).fillna("")
    for name, found in labels.items():
        print(f"{name} equals full precision on {(found[sample] == exact).mean():.1%} of the sample")
    if "gold" in reviews:
        gold = reviews["gold"].dropna()
        for name, found in labels.items():
            print(f"{name} errs on {(found[gold.index] != gold).mean():.2%} of {len(gold):,} rows")
        both = sample.intersection(gold.index)
        for name, found in (labels | {"full precision": exact}).items():
            print(f"{name} errs on {(found[both] != gold[both]).mean():.1%} of the sample")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name", choices=FILES)
    parser.add_argument("work", type=Path, help="a folder for the workspaces")
    parser.add_argument("--labelers", default=",".join(DEFAULT_PANEL))
    parser.add_argument("--rows", type=int, help="a random sample of the set (default: all of it)")
    parser.add_argument("--sample", type=int, default=1000)
    parser.add_argument("--time", nargs="*", choices=WAYS, default=list(WAYS), help="which ways to time")
    arguments = parser.parse_args()
    work, panel = arguments.work, arguments.labelers.split(",")
    work.mkdir(parents=True, exist_ok=True)

    reviews = load(arguments.folder, arguments.name, arguments.rows)
    # IMDB's gold comes from its stars.
    given = reviews.drop(columns=["gold", *(["rating"] if arguments.name == "imdb" else [])], errors="ignore")
    sample = given[given["text"] != ""].sample(arguments.sample, random_state=1)
    given.to_csv(work / "all.csv", index=False)
    sample.to_csv(work / "sample.csv", index=False)

    def label(file, name, *options):
        where = ("--workspace", work / name, "--out", work / f"{name}.parquet")
        return sentivote("label", work / file, "--labelers", arguments.labelers, *where, "--json", *options)

    if arguments.time:
        for spec in panel:
            make_labeler(spec).check_ready()
        baseline = baseline_seconds(panel, sample["text"].tolist(), len(reviews))
        print(f"baseline for {len(reviews):,} rows: {baseline:,.0f} s")
    for name in arguments.time:
        remove(work / name)
        run = label("all.csv", name, *WAYS[name])
        print(f"{name}: {run}, {baseline / run.seconds:.1f} times the baseline")
        print(*(f"  {run.summary[key]}" for key in ("asked", "audit", "status")), sep="\n", flush=True)
    if all((work / name).exists() for name in WAYS):
        for name, options in WAYS.items():
            again = label("all.csv", name, *options)
            print(f"{name}, a second time: {again}, asked {sum(again.summary['asked'].values())}")
        label("sample.csv", "exact", "--ask-all", "--full-precision")
        compare(work, reviews, sample.index)


if __name__ == "__main__":
    main()
