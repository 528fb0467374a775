"""The whole `label` command beside the same panel as a careful user would script it.

    python -m benchmarks.labeling DATA_FOLDER flipkart WORK_FOLDER [--labelers a,b] [--rows N] [--sample N]

The baseline (lexicons in a loop, sorted pipelines in batches of 32) is timed on a random sample and scaled to
all rows. The same sample gets every vote in full precision, for the labels to be compared with.
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.commands import sentivote
from benchmarks.datasets import FILES, load
from benchmarks.inference import LEXICONS, plain_loop, sorted_pipeline, timed
from sentivote.jobs.settling import restored_consensus
from sentivote.labelers import DEFAULT_PANEL, make_labeler
from sentivote.sentiment import label_names
from sentivote.store.workspace import Workspace


def baseline_seconds(panel, texts, rows):
    seconds = 0
    for spec in panel:
        _, rate = timed((plain_loop if spec in LEXICONS else sorted_pipeline)(make_labeler(spec)), texts)
        print(f"baseline, {spec}: {rate:,.1f} texts a second", flush=True)
        seconds += rows / rate
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name", choices=FILES)
    parser.add_argument("work", type=Path, help="a new folder for the workspaces")
    parser.add_argument("--labelers", default=",".join(DEFAULT_PANEL))
    parser.add_argument("--rows", type=int, help="a random sample of the set (default: all of it)")
    parser.add_argument("--sample", type=int, default=1000)
    arguments = parser.parse_args()
    work, panel = arguments.work, arguments.labelers.split(",")
    work.mkdir(parents=True)

    reviews = load(arguments.folder, arguments.name, arguments.rows)
    # IMDB's gold comes from its stars.
    given = reviews.drop(columns=["gold", *(["rating"] if arguments.name == "imdb" else [])], errors="ignore")
    sample = given[given["text"] != ""].sample(arguments.sample, random_state=1)
    given.to_csv(work / "all.csv", index=False)
    sample.to_csv(work / "sample.csv", index=False)

    def label(file, name, *options):
        where = ("--workspace", work / name, "--out", work / f"{name}.parquet")
        return sentivote("label", work / file, "--labelers", arguments.labelers, *where, "--json", *options)

    label("sample.csv", "exact", "--ask-all", "--full-precision")
    for spec in panel:
        make_labeler(spec).check_ready()
    baseline = baseline_seconds(panel, sample["text"].tolist(), len(reviews))
    print(f"baseline for {len(reviews):,} rows: {baseline:,.0f} s")
    for name, options in {"default": (), "ask-all": ("--ask-all",)}.items():
        run = label("all.csv", name, *options)
        print(f"{name}: {run}, {baseline / run.seconds:.1f} times the baseline")
        print(
            f"  asked {run.summary['asked']}\n  audit {run.summary['audit']}\n  {run.summary['status']}",
            flush=True,
        )
    again = label("all.csv", "default")
    print(f"default, a second time: {again}, asked {sum(again.summary['asked'].values())}")

    labels = {
        name: pd.read_parquet(work / f"{name}.parquet")["label"].fillna("") for name in ("default", "ask-all")
    }
    print(f"default equals ask-all on {(labels['default'] == labels['ask-all']).mean():.1%} of all rows")
    consensus = restored_consensus(Workspace(work / "ask-all").snapshot())
    exact = pd.Series(
        label_names(consensus.decide(Workspace(work / "exact").snapshot().evidence()).labels), sample.index
    )
    for name, found in labels.items():
        print(f"{name} equals full precision on {(found[sample.index] == exact).mean():.1%} of the sample")
    if "gold" in reviews:
        gold = reviews["gold"].dropna()
        for name, found in labels.items():
            print(f"{name} errs on {(found[gold.index] != gold).mean():.2%} of {len(gold):,} rows")
        both = sample.index.intersection(gold.index)
        errors = {
            name: f"{(found[both] != gold[both]).mean():.1%}"
            for name, found in (labels | {"exact": exact}).items()
        }
        print(f"errors on the sample: {errors}")


if __name__ == "__main__":
    main()
