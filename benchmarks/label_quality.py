"""The default's error against people's labels, through `sentivote.label`, on sets that its weights never saw.

python -m benchmarks.label_quality DATA_FOLDER --cache FOLDER [--llm NAME=FILE]... [--together ROWS]

A set that the shipped weights were fitted to is labelled with weights refitted without it.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import sentivote
from benchmarks import replay
from benchmarks.datasets import FIT_SETS, HUMAN_SETS, MEASURING_SETS
from benchmarks.fit_weights import fit_calibrations, fit_head
from benchmarks.model_cache import cached_models
from benchmarks.voted_sets import NLPTOWN, labelled, parser, reported_rows
from sentivote.options import DEFAULT_PANEL
from sentivote.sentiment import label_names, star_labels

GOLD_ROWS, LLM_ROWS = 100, 150
_calibrations = cache(fit_calibrations)


@contextmanager
def unseen(data: Path, name: str) -> Iterator[None]:
    if name not in FIT_SETS:
        yield
        return
    head, calibrations = fit_head(data, frozenset({name})), _calibrations(data, frozenset({name}))
    with (
        patch("sentivote.labelers.encoder.Head.read", lambda path=None: head),
        patch("sentivote.consensus.learned.method.shipped_calibrations", lambda: calibrations),
    ):
        yield


def label(table: pd.DataFrame, **options) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as workspace:
        return sentivote.label(
            table[["id", "text", "rating"]].dropna(axis=1, how="all"), workspace=workspace, **options
        )


def error(labels: pd.Series, table: pd.DataFrame) -> float:
    """In percent. No label is a wrong one."""
    return 100 * (np.asarray(labels, object) != table["gold"].to_numpy(object)).mean()


def alone(table: pd.DataFrame) -> dict[str, float]:
    labels, taught = label(table), label(table, gold=table[["id", "gold"]].head(GOLD_ROWS))
    kept, wrong = labels["status"] == "kept", labels["label"] != table["gold"]
    voters = {spec: error(labels[f"vote_{spec}"], table) for spec in DEFAULT_PANEL}
    stars = label_names(star_labels(table["rating"].to_numpy(float)))
    return {
        "error": error(labels["label"], table),
        "100 gold": error(taught["label"][GOLD_ROWS:], table[GOLD_ROWS:]),
        "best voter": min(voters.values()),
        "encoder": voters["encoder"],
        "nlptown": voters[NLPTOWN],
        "majority": error(labels["majority"], table),
        "stars": error(stars, table) if table["rating"].notna().any() else np.nan,
        "negative off": 100
        * abs((labels["label"] == "negative").mean() - (table["gold"] == "negative").mean()),
        "kept": 100 * kept.mean(),
        "error of kept": 100 * wrong[kept].mean(),
        "stated off": 100 * abs(labels.attrs["summary"]["likely_error_of_kept"] - wrong[kept].mean()),
    }


def with_llm(table: pd.DataFrame, votes: pd.DataFrame) -> dict[str, float]:
    recorded = table[["id", "text"]].merge(votes, "left", "id")
    with tempfile.TemporaryDirectory() as folder:
        recorded.to_parquet(file := Path(folder, "votes.parquet"))
        panel = [*DEFAULT_PANEL, f"replay:{file}"]
        joined = {
            way: error(label(table, labelers=panel, budget=share * len(table))["label"], table)
            for way, share in {"joined": 1, "half the budget": 0.5}.items()
        }
    return {"alone": error(recorded["label"], table), **joined}


def show(title: str, figures: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(figures).T
    means = {
        "mean": table.reindex(HUMAN_SETS).mean(),
        "the seven never fitted": table.reindex(MEASURING_SETS).mean(),
    }
    print(f"\n{title}\n{pd.concat([table, pd.DataFrame(means).T]).round(1).to_string(na_rep='')}", flush=True)


def together(data: Path, rows: int) -> None:
    """The shipped weights have seen some of these rows, alike for both ways."""
    table = pd.concat([labelled(data, name).head(rows) for name in HUMAN_SETS], ignore_index=True)
    table["id"] = table.index
    skipping, asking = label(table), label(table, ask_all=True)
    errors = [error(labels["label"], table) for labels in (skipping, asking)]
    print("{:,} rows in one file: error {:.1f}, and {:.1f} with --ask-all".format(len(table), *errors))
    print(f"{(skipping['label'] != asking['label']).mean():.1%} of labels differ")
    print(skipping.attrs["summary"]["audit"])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--llm", action="append", default=[], help="recorded answers: set, id and label")
    arguments.add_argument("--together", type=int, help="only label so many rows of each set, in one file")
    arguments = arguments.parse_args()
    data = arguments.data
    llms = {name: pd.read_csv(file) for name, file in (one.split("=") for one in arguments.llm)}
    replay.install()
    figures, joined = {}, {llm: {} for llm in llms}
    with cached_models(arguments.cache):
        if arguments.together:
            return together(data, arguments.together)
        for name in (*HUMAN_SETS, "cebab"):
            with unseen(data, name):
                table = reported_rows(data, name)
                figures[name] = alone(table)
                if llms and name != "cebab":
                    table = table.head(LLM_ROWS)
                    panel = {"panel": error(label(table)["label"], table)}
                    for llm, votes in llms.items():
                        if len(recorded := votes[votes["set"] == name]):
                            joined[llm][name] = panel | with_llm(table, recorded)
    show("Error in percent", figures)
    for llm, by_set in joined.items():
        show(f"With the {llm} LLM", by_set)


if __name__ == "__main__":
    main()
