"""How many errors does a person remove by labelling the rows we choose, and as many random ones?

    python -m benchmarks.review DATA_FOLDER [--set cebab] [--labelers a,b] [--rows 100] [--draws 20]

The person is played by the set's gold labels. Each trial exports a real workbook from a copy of the
workspace, fills it in and imports it.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import pandas as pd
from openpyxl import load_workbook

import sentivote
from benchmarks.datasets import load
from benchmarks.voted_sets import design_rows
from sentivote.reports.review.writing import DOUBTFUL_TAB, RANDOM_TAB

FIGURES = {
    "by_answers": "by the answers alone",
    "with_refit": "with the refit",
    "held_out": "the same, on rows that the priors never saw",
}


def trial(workspace, labels, gold, tab, **sheet):
    """The errors removed, counted in each way of FIGURES, and the error stated."""
    with tempfile.TemporaryDirectory() as folder:
        copy, path = shutil.copytree(workspace, Path(folder, "workspace")), Path(folder, "sheet.xlsx")
        rows = sentivote.review_export(path, workspace=copy, **sheet)
        book = load_workbook(path)
        for cell, answer in zip(book[tab]["A"][1:], gold[rows["id"]], strict=True):
            cell.value = answer
        book.save(path)
        after = sentivote.review_import(path, workspace=copy)
    mended = (labels["label"] != gold.to_numpy()).astype(int) - (after["label"] != gold.to_numpy())
    stated = after.attrs["summary"]["error"]
    return {
        "by_answers": mended[after["fitted"]].sum(),
        "with_refit": mended.sum(),
        "held_out": mended[~design_rows(after["text"])].sum(),
        **(stated["all"] if stated else {}),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="cebab")
    parser.add_argument("--labelers", help="default: the default panel")
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--draws", type=int, default=20, help="random samples to average")
    parser.add_argument(
        "--workspace", type=Path, default=Path(".sentivote/benchmarks/review"), help="keeps the votes"
    )
    arguments = parser.parse_args()

    reviews = load(arguments.data, arguments.set).dropna(subset="gold").reset_index(drop=True)
    gold, workspace, rows = reviews.set_index("id")["gold"], arguments.workspace, arguments.rows
    labels = sentivote.label(reviews.drop(columns="gold"), labelers=arguments.labelers, workspace=workspace)
    errors = (labels["label"] != reviews["gold"]).sum()
    chosen = trial(workspace, labels, gold, DOUBTFUL_TAB, random=0, doubtful=rows)
    random = pd.DataFrame(
        trial(workspace, labels, gold, RANDOM_TAB, random=rows, doubtful=0, seed=seed)
        for seed in range(arguments.draws)
    )

    rate = errors / len(reviews)
    print(f"{len(reviews):,} reviews, {errors} wrong ({rate:.1%}). Errors removed by {rows} rows:")
    for figure, name in FIGURES.items():
        mean, spread = random[figure].mean(), random[figure].std()
        ratio = chosen[figure] / mean
        print(f"  {name}: chosen {chosen[figure]}, random {mean:.1f} (sd {spread:.1f}), ratio {ratio:.2f}")
    covered = ((random["low"] <= rate) & (rate <= random["high"])).sum()
    print(
        f"Mean stated error {random['rate'].mean():.1%}; {covered} of {len(random)} intervals hold the truth."
    )


if __name__ == "__main__":
    main()
