"""`label`, `quote` and `retry`."""

import sys
from typing import Any

from sentivote.cli.commands import argument, command, summary_of
from sentivote.cli.summaries import label_lines, quote_lines

_REVIEWS = argument("reviews", "FILE", "a file of reviews, or a folder of them", nargs="+")
_OUT = argument("--out", "FILE", "write the labels here, in the format of its extension")


def _asking_before_spending(verb: str) -> Any:
    return lambda as_json, **given: summary_of(verb, confirm=_confirm, **given)


def _pending(summary: dict[str, Any]) -> int:
    return int(summary["status"].get("pending", 0) + summary.get("pending_in_other_runs", 0))


command(
    "label",
    "label reviews and publish a snapshot",
    _REVIEWS,
    _OUT,
    run=_asking_before_spending("label"),
    incomplete=_pending,
)(label_lines)
command("quote", "what a run would send and cost; sends nothing", _REVIEWS)(quote_lines)
command(
    "retry",
    "ask again only what failed or was interrupted",
    _OUT,
    run=_asking_before_spending("retry"),
    incomplete=_pending,
)(label_lines)


def _confirm(quote: dict[str, Any]) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(
        *quote_lines(quote),
        "Send the reviews and spend up to that? [y/N] ",
        sep="\n",
        end="",
        file=sys.stderr,
        flush=True,
    )
    return sys.stdin.readline().strip().lower() in ("y", "yes")
