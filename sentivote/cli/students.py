"""`train`, `score` and `export`."""

import sys
from collections.abc import Iterator
from typing import Any

from sentivote.cli.commands import argument, command
from sentivote.cli.summaries import counts, describe_layout, line

_MODEL = argument("model", "MODEL", "the folder that 'train' wrote")


def _score(as_json: bool, **given: Any) -> Any:
    from sentivote.api.students import stream_scores

    summary = stream_scores(**given)
    if others := summary["other_languages"]:
        commonest = counts(dict(list(others.items())[:5]))
        print(
            f"sentivote: warning: the model was taught in {', '.join(summary['languages'])}, and may be "
            f"wrong about {sum(others.values()):,} rows that seem to be in other languages ({commonest}).",
            file=sys.stderr,
        )
    return summary


@command(
    "train",
    "train a student on kept labels",
    argument("source", "SNAPSHOT|FILE", "labelled reviews (default: the latest snapshot)", nargs="?"),
    argument("--out", "DIR", "a new folder for the model", required=True),
    argument("--folds", "N", "cross-validate in N folds first", type=int),
)
def _train_lines(summary: dict[str, Any]) -> Iterator[str]:
    from sentivote.trainers.card import shown

    source = summary["source"]
    name = f"snapshot {source['snapshot']}" if "snapshot" in source else source["file"]
    yield line(
        "Read",
        f"{summary['rows']:,} kept rows of {name}, {summary['texts']:,} distinct texts; "
        f"{summary['rows_left_out']:,} rows left out",
    )
    if summary["layout"]:
        yield line("Columns", describe_layout(summary["layout"]))
    yield line("Labels", counts(summary["labels"]))
    epochs = f", {len(summary['history'])} epochs" if summary["history"] else ""
    yield line("Trained", f"{summary['student']} in {summary['seconds']:.1f} s{epochs}")
    if figures := summary["folds"] or summary["validation"]:
        where = f"{figures['count']} folds" if summary["folds"] else f"{figures['rows']:,} validation texts"
        yield line(
            "Held out",
            f"accuracy {shown(figures['accuracy'])}, macro-F1 {shown(figures['macro_f1'])} on {where}",
        )
        yield line("", f"{'precision':<15}{'recall':<15}F1")
        for label, row in figures["per_class"].items():
            yield line(
                f"  {label}", f"{shown(row['precision']):<15}{shown(row['recall']):<15}{shown(row['f1'])}"
            )
    else:
        yield line("Note", "Too few reviews to hold any out: the model is neither measured nor calibrated.")
    yield from _notes(summary)
    yield line("Wrote", summary["out"])


@command(
    "score",
    "label reviews with a model",
    _MODEL,
    argument("reviews", "FILE", "a file of reviews, or a folder of them"),
    argument("--out", "FILE", "write the scores here, in the format of its extension", required=True),
    run=_score,
)
def _score_lines(summary: dict[str, Any]) -> Iterator[str]:
    fitted = f"; {summary['fitted']:,} repeat a training text" if summary["fitted"] else ""
    yield line("Scored", f"{summary['rows']:,} rows with {summary['student']}{fitted}")
    yield line("Columns", describe_layout(summary["layout"]))
    yield line("Labels", counts(summary["labels"]))
    yield line("Status", counts(summary["status"]))
    for number, each in enumerate(summary["agreement"]):
        same = "undefined" if each["agreement"] is None else f"{each['agreement']:.1%}"
        correlation = "undefined" if each["correlation"] is None else f"{each['correlation']:.2f}"
        yield line(
            "" if number else "Agreement",
            f"{each['with']}: {same}, correlation {correlation}, on {each['rows']:,} new rows",
        )
    yield from _notes(summary)
    yield line("Wrote", summary["out"])


@command(
    "export",
    "write a model as ONNX",
    _MODEL,
    argument("--out", "DIR", "a new folder for the export", required=True),
)
def _export_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield line(
        "Checked",
        f"on {summary['checked_texts']} texts, no probability is more than "
        f"{summary['largest_difference']:.1e} from the model's",
    )
    yield line("Wrote", f"{summary['out']}: {', '.join(each['file'] for each in summary['files'])}")


def _notes(summary: dict[str, Any]) -> Iterator[str]:
    yield from (line("Note", note) for note in summary["notes"])
    if summary["simulated"]:
        yield line("Note", f"The model was taught by mocks or emulators: {', '.join(summary['simulated'])}.")
