"""Time and memory of whole commands, from 100 reviews to 2,000,000.

python -m benchmarks.scale DATA_FOLDER [small] [flipkart] [main_job] [large]
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.commands import sentivote
from benchmarks.datasets import load

LEXICONS = ("--labelers", "vader,textblob,afinn")


def label(reviews, scratch, workspace):
    return sentivote(
        "label",
        reviews,
        *LEXICONS,
        "--workspace",
        scratch / workspace,
        "--out",
        scratch / "out.csv",
        "--json",
    )


def small(folder, scratch):
    reviews = scratch / "100.csv"
    load(folder, "flipkart", 100).to_csv(reviews, index=False)
    label(reviews, scratch, "sets-up-prefect")
    print("--help:", sentivote("--help"))
    print("label 100 reviews:", label(reviews, scratch, "small"))


def flipkart(folder, scratch):
    for run in ("first", "second"):
        measured = label(folder / "flipkart_product.csv.zip", scratch, "flipkart")
        print(f"all of Flipkart, {run} run: {measured}, asked {measured.summary['asked']}")


def main_job(folder, scratch):
    """The default panel on 21,000 random reviews, a student, and its scores for all of Flipkart."""
    load(folder, "flipkart", 21_000).to_csv(scratch / "21000.csv", index=False)
    workspace = ("--workspace", scratch / "main", "--json")
    for run in ("first", "second"):
        measured = sentivote("label", scratch / "21000.csv", *workspace)
        print(
            f"label 21,000, {run} run: {measured}", *map(measured.summary.get, ("asked", "status", "audit"))
        )
    print("train gru:", sentivote("train", "--student", "gru", "--out", scratch / "model", *workspace))
    load(folder, "flipkart", 100).to_csv(scratch / "100.csv", index=False)
    for reviews in (folder / "flipkart_product.csv.zip", scratch / "100.csv"):
        print(
            f"score {reviews.name}:",
            sentivote("score", scratch / "model", reviews, "--out", scratch / "scores.csv", *workspace),
        )


def large(folder, scratch):
    """Flipkart reviews drawn with replacement, each made distinct by an order number."""
    reviews = load(folder, "flipkart")
    for rows in (200_000, 2_000_000):
        drawn = reviews.sample(rows, replace=True, random_state=0, ignore_index=True)
        numbers = pd.Series(range(rows)).astype(str)
        drawn.assign(id=numbers, text=drawn["text"] + " Order " + numbers).to_csv(
            scratch / "large.csv", index=False
        )
        del drawn
        print(f"{rows:,} distinct reviews:", label(scratch / "large.csv", scratch, str(rows)), flush=True)


def main():
    parts = {part.__name__: part for part in (small, flipkart, main_job, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts:
            parts[name](arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
