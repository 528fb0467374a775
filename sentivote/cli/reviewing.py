"""`review export` and `review import`."""

import argparse
from collections.abc import Iterator
from typing import Any

from sentivote.cli.common import Commands, add_command, given_settings, print_summary


def add_commands(commands: Commands) -> None:
    description = "Correct and measure the labels in a spreadsheet."
    review = commands.add_parser("review", help=description, description=description)
    steps = review.add_subparsers(title="steps", metavar="STEP", required=True)

    export = add_command(
        steps, "export", "Write a sheet of rows to label, from the latest snapshot.", _export
    )
    export.add_argument("file", metavar="FILE", help="the .xlsx file to write")
    for flag, rows in {"--random": "drawn at random, to measure the error", "--doubtful": "to mend"}.items():
        export.add_argument(
            flag, type=int, metavar="N", help=f"reviews {rows} (default: half an hour's worth)"
        )

    back = add_command(steps, "import", "Store a sheet's labels and publish a new snapshot.", _import)
    back.add_argument("file", metavar="FILE", help="the sheet, filled in wholly or in part")


def _export(arguments: argparse.Namespace) -> None:
    from sentivote.api.reviewing import review_export

    rows = review_export(
        arguments.file, random=arguments.random, doubtful=arguments.doubtful, **given_settings(arguments)
    )
    print_summary(arguments, rows.attrs["summary"], _export_lines)


def _export_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield (
        f"Wrote {summary['out']} from snapshot {summary['snapshot']}: {summary['random']:,} random and "
        f"{summary['doubtful']:,} doubtful reviews, about {summary['minutes']} min of work."
    )
    yield f"Fill in as much as you like, then run: sentivote review import {summary['out']}"


def _import(arguments: argparse.Namespace) -> None:
    from sentivote.api.reviewing import review_import

    labels = review_import(arguments.file, **given_settings(arguments))
    print_summary(arguments, labels.attrs["summary"], _import_lines)


def _import_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield f"Labels stored: {summary['stored']:,}. Left blank: {summary['blank']:,}."
    yield (
        f"Snapshot {summary['snapshot']}: your labels changed {summary['corrected']:,} rows, "
        f"and refitting the consensus changed {summary['refitted']:,} more."
    )
    yield from summary["notes"]
    yield "For a corrected file, run 'sentivote label' again with --out; it asks nothing twice."
