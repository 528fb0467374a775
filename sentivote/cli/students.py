"""`train`, `score` and `export`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sentivote.cli.commands import Command, argument
from sentivote.cli.summaries import counts, describe_layout, line

if TYPE_CHECKING:
    from sentivote.api.students import ExportSummary
    from sentivote.engine.scoring import ScoreSummary
    from sentivote.engine.training import TrainSummary

_MODEL = argument("model", "MODEL", "the folder that 'train' wrote")


def _score(as_json: bool, **given: Any) -> Any:
    from sentivote.api.students import stream_scores

    summary = stream_scores(**given)
    if others := summary["other_languages"]:
        commonest = counts(dict(list(others.items())[:5]))
        print(
            f"sentivote: warning: the model was trained on {', '.join(summary['languages'])}, and may be "
            f"wrong about {sum(others.values()):,} rows that seem to be in other languages ({commonest}).",
            file=sys.stderr,
        )
    return summary


@Command(
    "train",
    "train a student on kept labels",
    argument("source", "SNAPSHOT|FILE", "labelled reviews (default: the latest snapshot)", nargs="?"),
    argument("--out", "DIR", "a new folder for the model", required=True),
    argument("--folds", "N", "cross-validate in N folds first", type=int),
)
def _train_lines(summary: "TrainSummary") -> Iterator[str]:
    from sentivote.trainers.card import held_out_results
    from sentivote.trainers.manifest import source_name

    yield line(
        "Read",
        f"{summary['rows']:,} kept rows of {source_name(summary)}, {summary['texts']:,} distinct texts; "
        f"{summary['rows_left_out']:,} rows left out",
    )
    if summary["layout"]:
        yield line("Columns", describe_layout(summary["layout"]))
    yield line("Labels", counts(summary["labels"]))
    epochs = f", {len(summary['history'])} epochs" if summary["history"] else ""
    yield line("Trained", f"{summary['student']} in {summary['seconds']:.1f} s{epochs}")
    sentence, table = held_out_results(summary)
    yield line("Results", sentence)
    yield from (line("", row) for row in table.to_string(index=False).splitlines() if len(table))
    yield from _closing_lines(summary)


@Command(
    "score",
    "label reviews with a model",
    _MODEL,
    argument("reviews", "FILE", "a file of reviews, or a folder of them"),
    argument("--out", "FILE", "write the scores here, in the format of its extension", required=True),
    run=_score,
)
def _score_lines(summary: "ScoreSummary") -> Iterator[str]:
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
    yield from _closing_lines(summary)


@Command(
    "export",
    "write a model as ONNX",
    _MODEL,
    argument("--out", "DIR", "a new folder for the export", required=True),
)
def _export_lines(summary: "ExportSummary") -> Iterator[str]:
    yield line(
        "Checked",
        f"on {summary['checked_texts']} texts, no probability is more than "
        f"{summary['largest_difference']:.1e} from the model's",
    )
    yield from (line("Note", note) for note in summary["notes"])
    yield line("Wrote", f"{summary['out']}: {', '.join(str(each['file']) for each in summary['files'])}")


def _closing_lines(summary: "TrainSummary | ScoreSummary") -> Iterator[str]:
    from sentivote.votes import simulated_note

    yield from (line("Note", note) for note in (*summary["notes"], *simulated_note(summary["simulated"])))
    yield line("Wrote", str(summary["out"]))
