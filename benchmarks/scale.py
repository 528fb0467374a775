"""Time and memory of whole commands with the lexicons alone, from 100 reviews to 2,000,000.

python -m benchmarks.scale DATA_FOLDER [small] [flipkart] [large]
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
    parts = {part.__name__: part for part in (small, flipkart, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts:
            parts[name](arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
