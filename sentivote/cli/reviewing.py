"""`review export` and `review import`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentivote.cli.commands import Command, argument

if TYPE_CHECKING:
    from sentivote.api.reviewing import ImportSummary, SheetSummary


@Command(
    "review export",
    "write a sheet of rows to label, from the latest snapshot",
    argument("out", "FILE", "the .xlsx file to write"),
    argument("--random", "N", "reviews to measure the error on (default: half an hour's worth)", type=int),
    argument("--doubtful", "N", "reviews to mend (default: half an hour's worth)", type=int),
)
def _export_lines(summary: "SheetSummary") -> Iterator[str]:
    yield (
        f"Wrote {summary['out']} from snapshot {summary['snapshot']}: {summary['random']:,} random and "
        f"{summary['doubtful']:,} doubtful reviews, about {summary['minutes']} min of work."
    )
    yield f"Fill in as much as you like, then run: sentivote review import {summary['out']}"


@Command(
    "review import",
    "store a sheet's labels and publish a new snapshot",
    argument("sheet", "FILE", "the sheet, filled in wholly or in part"),
)
def _import_lines(summary: "ImportSummary") -> Iterator[str]:
    yield f"Labels stored: {summary['stored']:,}. Left blank: {summary['blank']:,}."
    yield (
        f"Snapshot {summary['snapshot']}: your labels changed {summary['corrected']:,} rows, "
        f"and refitting the consensus changed {summary['refitted']:,} more."
    )
    yield from summary["notes"]
    yield "For a corrected file, run 'sentivote label' again with --out; it asks nothing twice."
