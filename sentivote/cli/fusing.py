"""`sentivote fuse`."""

import argparse
from collections.abc import Iterator
from typing import Any

from sentivote.cli.common import READING, Commands, add_command, given_settings, print_summary
from sentivote.cli.layout import describe_layout
from sentivote.cli.summaries import agreement_line, counts, line, short_name


def add_commands(commands: Commands) -> None:
    settings = ("consensus", "gold", "max_error", "options", *READING)
    parser = add_command(commands, "fuse", "turn votes that you already have into labels", _fuse, settings)
    parser.add_argument(
        "votes", metavar="VOTES", help="a file of id, labeler, label and optionally confidence"
    )
    parser.add_argument("--reviews", metavar="FILE", help="the texts and stars of those ids")
    parser.add_argument(
        "--out", metavar="FILE", required=True, help="write the labels here, in the format of its extension"
    )


def _fuse(arguments: argparse.Namespace) -> None:
    from sentivote.api.fusing import fuse

    labels = fuse(arguments.votes, arguments.out, reviews=arguments.reviews, **given_settings(arguments))
    print_summary(arguments, labels.attrs["summary"], _lines)


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    repeats = f", {summary['repeats']:,} of them repeats" if summary["repeats"] else ""
    yield line("Read", f"{summary['rows']:,} rows{repeats}, in {summary['classes']} classes")
    if summary["layout"]:
        yield line("", describe_layout(summary["layout"]))
    yield line("Votes", counts(summary["votes"]))
    yield line("Labels", f"{counts(summary['labels'])} (by {summary['consensus']})")
    yield line("Status", counts(summary["status"]))
    yield agreement_line(summary["agreement"])
    if reliabilities := summary["reliabilities"]:
        estimates = ", ".join(f"{short_name(name)} {share:.0%}" for name, share in reliabilities.items())
        yield line("Accuracy", f"estimated: {estimates}")
    if summary["fitted"]:
        yield line("Gold", f"{summary['fitted']:,} rows have their gold label and are marked as fitted")
    yield from (line("Note", note) for note in summary["notes"])
    yield line("Wrote", summary["out"])
