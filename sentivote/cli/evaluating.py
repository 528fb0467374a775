"""`sentivote evaluate`, and its tables, which fit 100 columns."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sentivote.cli.commands import Command, argument

if TYPE_CHECKING:
    from sentivote.reports.evaluation import Evaluation, Figures

_WIDTH, _NAME_WIDTH = 100, 24
_LEFT_OUT = {
    "fitted": "used for fitting or training",
    "repeats": "repeating another review",
    "no_gold": "with no gold",
}


@Command(
    "evaluate",
    "score labels against gold",
    argument("labels", "FILE", "what label, fuse or score wrote, or a snapshot folder"),
    argument("--gold", "FILE", "people's labels: id and gold", required=True),
)
def _lines(summary: "Evaluation") -> Iterator[str]:
    gold = ", ".join(f"{count:,} {label}" for label, count in summary["gold"].items())
    yield f"Scored {summary['rows']:,} rows against gold: {gold}."
    counts = summary["left_out"]
    if reasons := [f"{counts[reason]:,} {words}" for reason, words in _LEFT_OUT.items() if counts[reason]]:
        yield textwrap.fill(f"Not scored: {', '.join(reasons)}.", _WIDTH)
    yield "Accuracy, error and shares are in percent, with 95% intervals in brackets."
    for section in (_quality(summary), _leads(summary), _slices(summary), _curve(summary)):
        if lines := list(section):
            yield from ("", *lines)
    if notes := summary["notes"]:
        yield from ("", *(textwrap.fill(note, _WIDTH, subsequent_indent="  ") for note in notes))


def _quality(summary: "Evaluation") -> Iterator[str]:
    header = ["", "accuracy", "macro-F1", "F1 neg", "neu", "pos", "MCC", "ECE"]
    rows = [
        [
            str(row["method"]),
            _with_interval(row, "accuracy", 100, ".1f"),
            _with_interval(row, "macro_f1", 1, ".2f"),
            *(_number(row[key], 1, ".2f") for key in ("f1_negative", "f1_neutral", "f1_positive", "mcc")),
            _number(row["ece"], 1, ".3f"),
        ]
        for row in summary["methods"]
    ]
    return _aligned([header, *rows])


def _leads(summary: "Evaluation") -> Iterator[str]:
    subject = summary["subject"]
    header = ["", "rows", "answered", "accuracy if answered", f"{subject} leads by"]
    rows = [
        [
            str(row["method"]),
            _number(row["rows"], 1, ","),
            _number(row["answered"]),
            _number(row["accuracy_if_answered"]),
            "" if row["method"] == subject else _with_interval(row, "lead", 100, "+.1f"),
        ]
        for row in summary["methods"]
    ]
    return _aligned([header, *rows])


def _slices(summary: "Evaluation") -> Iterator[str]:
    if slices := summary["slices"]:
        header = ["accuracy on", *(f"{each['slice']} ({each['rows']:,})" for each in slices)]
        names = slices[0]["accuracy"]
        rows = [[name, *(_number(each["accuracy"][name]) for each in slices)] for name in names]
        yield from _aligned([header, *rows])


def _curve(summary: "Evaluation") -> Iterator[str]:
    if curve := summary["curve"]:
        shares = ["most confident share", *(_number(point["share"], 100, ".0f") for point in curve)]
        errors = ["its error", *(_number(point["error"]) for point in curve)]
        yield from _aligned([shares, errors])
    for kept in summary["kept"]:
        rule = "with the rating filter" if kept["method"] != summary["subject"] else "by its statuses"
        error = _with_interval(kept, "error", 100, ".1f")
        yield f"The {kept['method']} keeps {kept['share']:.1%} {rule}, at an error of {error}."


def _number(value: Any, times: int = 100, form: str = ".1f") -> str:
    return "-" if value is None else format(value * times, form)


def _with_interval(row: "Figures", key: str, times: int, form: str) -> str:
    value, low, high = (_number(row[key + end], times, form) for end in ("", "_low", "_high"))
    return f"{value} [{low}, {high}]"


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    """Names to the left and figures to the right, each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        figures = "  ".join(cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        if len(name) > _NAME_WIDTH:
            yield name
            name = ""
        yield f"{name:<{_NAME_WIDTH}} {figures}".rstrip()
