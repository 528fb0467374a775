"""`label`, `quote` and `retry`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sentivote.cli.commands import Command, argument
from sentivote.cli.summaries import (
    consensus_lines,
    counts,
    describe_layout,
    dollars,
    failure_lines,
    language_lines,
    line,
)

if TYPE_CHECKING:
    from sentivote.summaries import AuditSummary, LabelSummary, Quote

_REVIEWS = argument("reviews", "FILE", "a file of reviews, or a folder of them", nargs="+", type=Path)
_OUT = argument("--out", "FILE", "write the labels here, in the format of its extension")


def _confirm(quote: "Quote") -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    question = "Send the reviews and spend up to that? [y/N] "
    print(*quote_lines(quote), question, sep="\n", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _pending(summary: "LabelSummary") -> int:
    return summary["status"].get("pending", 0) + summary.get("pending_in_other_runs", 0)


@Command(
    "retry", "ask again only what failed or was interrupted", _OUT, incomplete=_pending, confirm=_confirm
)
@Command(
    "label", "label reviews and publish a snapshot", _REVIEWS, _OUT, incomplete=_pending, confirm=_confirm
)
def _label_lines(summary: "LabelSummary") -> Iterator[str]:
    if summary.get("retried") == 0:
        yield "Nothing had failed. The latest snapshot:"
    yield line("Read", f"{summary['rows']:,} rows, {summary['texts']:,} distinct texts")
    yield line("", describe_layout(summary["layout"]))
    yield from consensus_lines(summary)
    yield line("Asked", counts(summary["asked"]))
    yield from language_lines(summary)
    if summary["cut"]:
        yield line("Cut", f"texts over the labeler's limit: {counts(summary['cut'])}")
    if summary["audit"]:
        yield line("Audit", _audit(summary["audit"]))
    yield from _money_lines(summary)
    if (changed := summary["changed"]) and changed["of"]:
        also = f"{changed['of']:,} labels also in snapshot {changed['since']}"
        yield line("Changed", f"{changed['rows']:,} of the {also}")
    if summary["simulated"]:
        yield line("Note", f"These votes come from no real service: {', '.join(summary['simulated'])}.")
    yield from (line("Note", note) for note in summary["notes"])
    yield from failure_lines(summary["failures"])
    yield line("Snapshot", summary["snapshot"])
    if summary["out"]:
        yield line("Wrote", summary["out"])
    if pending := _pending(summary):
        yield f"{pending:,} rows are pending. Run 'sentivote retry', or 'retry --without LABELER'."


def _audit(audit: "AuditSummary") -> str:
    if audit["share_differing"] is None:
        return "none; votes were skipped only where they could not matter or be paid for"
    tightened = f"; the rule was tightened {audit['tightened']} times" if audit["tightened"] else ""
    differing = f"{audit['share_differing']:.1%} of labels differ from the full panel's"
    return f"{differing}, on {audit['rows']:,} random reviews{tightened}"


def _money_lines(summary: "LabelSummary") -> Iterator[str]:
    if summary["services"]:
        yield line("Cost", dollars(summary["cost_usd"]))
    for service in summary["services"]:
        changed = service["labels_changed"]
        added = "" if changed is None else f"; {changed:.1%} of labels would differ without it"
        yield line("", f"{service['labeler']} {dollars(service['cost_usd'])}{added}")


@Command("quote", "what a run would send and cost; sends nothing", _REVIEWS)
def quote_lines(quote: "Quote") -> Iterator[str]:
    yield line("Read", f"{quote['rows']:,} rows, {quote['texts']:,} distinct texts")
    yield line("", describe_layout(quote["layout"]))
    for one in quote["labelers"]:
        price = (
            f"{one['units']:,} units of {one['unit']}, {dollars(one['cost_usd'])}" if one["unit"] else "free"
        )
        yield line("Would ask", f"{one['labeler']}: up to {one['texts']:,} texts, {price}")
    yield line("Cost", f"at most {dollars(quote['cost_usd'])}, likely {dollars(quote['likely_cost_usd'])}")
