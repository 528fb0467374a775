"""`report`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentivote.cli.commands import Command, argument

if TYPE_CHECKING:
    from sentivote.api.reporting import ReportSummary


@Command(
    "report",
    "write a snapshot up as one HTML file",
    argument("snapshot", "SNAPSHOT", "a number or folder (default: the latest)", nargs="?"),
    argument("--out", "FILE", "the .html file to write", required=True),
    argument("--gold", "FILE", "people's labels to evaluate against: id and gold"),
    argument("--by", "COL", "shares by a column stored with --keep; dates go by month"),
    argument("--model", "DIR", "a student to show; repeatable (default: the latest four)", action="append"),
)
def _lines(summary: "ReportSummary") -> Iterator[str]:
    yield from summary["verdict"]
    yield f"Report on snapshot {summary['snapshot']}: {summary['out']}"
