"""`sentivote fuse`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentivote.cli.commands import Command, argument
from sentivote.cli.summaries import consensus_lines, counts, describe_layout, line

if TYPE_CHECKING:
    from sentivote.api.fusing import FuseSummary


@Command(
    "fuse",
    "turn votes that you already have into labels",
    argument("votes", "VOTES", "a file of id, labeler, label and optionally confidence"),
    argument("--reviews", "FILE", "the texts and stars of those ids"),
    argument("--out", "FILE", "write the labels here, in the format of its extension", required=True),
)
def _lines(summary: "FuseSummary") -> Iterator[str]:
    repeats = f", {summary['repeats']:,} of them repeats" if summary["repeats"] else ""
    yield line("Read", f"{summary['rows']:,} rows{repeats}, in {summary['classes']} classes")
    if summary["layout"]:
        yield line("", describe_layout(summary["layout"]))
    yield line("Votes", counts(summary["votes"]))
    yield from consensus_lines(summary)
    if reliabilities := summary["reliabilities"]:
        estimates = ", ".join(f"{name} {share:.0%}" for name, share in reliabilities.items())
        yield line("Labelers", f"estimated reliability: {estimates}")
    if summary["fitted"]:
        yield line("Gold", f"{summary['fitted']:,} rows have their gold label and are marked as fitted")
    yield from (line("Note", note) for note in summary["notes"])
    yield line("Wrote", str(summary["out"]))
