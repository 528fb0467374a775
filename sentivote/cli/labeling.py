"""`label`, `quote` and `retry`."""

import argparse
import sys
from typing import Any

from sentivote.cli.common import READING, Commands, add_command, given_settings, print_summary
from sentivote.cli.summaries import label_lines, quote_lines

LABELING = (
    *READING,
    *("language", "keep", "labelers", "consensus", "gold", "max_error"),
    *("ask_all", "tolerance", "full_precision", "options"),
)
ROWS_PENDING = 3


def add_commands(commands: Commands) -> None:
    label = add_command(
        commands, "label", "label reviews and publish a snapshot", _label, (*LABELING, "budget", "dask")
    )
    quote = add_command(
        commands, "quote", "what a run would send and cost; sends nothing", _quote, (*LABELING, "budget")
    )
    retry = add_command(
        commands,
        "retry",
        "ask again only what failed or was interrupted",
        _retry,
        ("budget", "without", "dask", "options"),
    )
    for parser in (label, quote):
        parser.add_argument("files", nargs="+", metavar="FILE", help="a file of reviews, or a folder of them")
    for parser in (label, retry):
        parser.add_argument(
            "--out", metavar="FILE", help="write the labels here, in the format of its extension"
        )


def _label(arguments: argparse.Namespace) -> int:
    from sentivote.api.labeling import label

    labels = label(arguments.files, arguments.out, confirm=_confirm, **given_settings(arguments))
    return _finish(arguments, labels.attrs["summary"])


def _quote(arguments: argparse.Namespace) -> None:
    from sentivote.api.labeling import quote

    print_summary(
        arguments, quote(arguments.files, **given_settings(arguments)).attrs["summary"], quote_lines
    )


def _retry(arguments: argparse.Namespace) -> int:
    from sentivote.api.labeling import retry

    return _finish(
        arguments, retry(arguments.out, confirm=_confirm, **given_settings(arguments)).attrs["summary"]
    )


def _finish(arguments: argparse.Namespace, summary: dict[str, Any]) -> int:
    print_summary(arguments, summary, label_lines)
    return ROWS_PENDING if summary["status"].get("pending") or summary.get("pending_in_other_runs") else 0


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
