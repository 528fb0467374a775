"""From a CSV of votes to a CSV of labels: `sentivote fuse` against pandas with Snorkel's label model.

    python -m benchmarks.fusing --rows 1000000

The votes are made up. Each contender is a fresh process, so imports, reading and writing all count.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.sentiment import label_names

ACCURACIES = {"a": 0.9, "b": 0.8, "c": 0.7, "d": 0.6, "e": 0.5}

SNORKEL = """
import sys
import pandas as pd
from snorkel.labeling.model import LabelModel

names = ["negative", "neutral", "positive"]
wide = pd.read_csv(sys.argv[1], engine="pyarrow").pivot(index="id", columns="labeler", values="label")
matrix = wide.apply(pd.Index(names).get_indexer).to_numpy()
model = LabelModel(cardinality=3, verbose=False)
model.fit(matrix, seed=0, progress_bar=False)
probabilities = pd.DataFrame(model.predict_proba(matrix), wide.index, names)
wide.assign(label=probabilities.idxmax(axis=1), **probabilities).to_csv(sys.argv[2])
"""


def write_votes(path, rows):
    random = np.random.default_rng(0)
    truth, ids = random.integers(0, 3, rows), "r" + pd.RangeIndex(rows).astype(str)
    for number, (labeler, accuracy) in enumerate(ACCURACIES.items()):
        right = random.random(rows) < accuracy
        votes = {
            "id": ids,
            "labeler": labeler,
            "label": label_names(np.where(right, truth, (truth + random.integers(1, 3, rows)) % 3)),
            "confidence": random.uniform(0.4, 1, rows).round(4),
        }
        pd.DataFrame(votes).to_csv(path, mode="a", header=number == 0, index=False)


def measured(*arguments):
    """Seconds and peak gigabytes of one Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("A contender failed. benchmarks/requirements.txt says how to install Snorkel.")
    return time.perf_counter() - start, usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--methods", nargs="+", default=["learned", "average"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        votes, out = Path(folder, "votes.csv"), Path(folder, "labels.csv")
        write_votes(votes, arguments.rows)
        peer, gigabytes = measured("-c", SNORKEL, votes, out)
        print(f"{'pandas and Snorkel':<20}{peer:6.1f} s {gigabytes:5.2f} GB")
        for method in arguments.methods:
            seconds, gigabytes = measured(
                "-m", "sentivote", "fuse", votes, "--consensus", method, "--out", out
            )
            print(f"{method:<20}{seconds:6.1f} s {gigabytes:5.2f} GB {peer / seconds:5.1f} times as fast")


if __name__ == "__main__":
    main()
