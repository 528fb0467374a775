"""`report`."""

import argparse
from collections.abc import Iterator
from typing import Any

from sentivote.cli.common import Commands, add_command, given_settings, print_summary


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "report", "Write a snapshot up as one HTML file.", _report, ("gold", "encoding")
    )
    parser.add_argument(
        "snapshot", nargs="?", metavar="SNAPSHOT", help="a number or folder (default: the latest)"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="the .html file to write")
    parser.add_argument(
        "--by", metavar="COL", help="shares by a column stored with --keep; dates go by month"
    )
    parser.add_argument(
        "--model",
        action="append",
        metavar="DIR",
        help="a student to show; repeatable (default: the workspace's latest four)",
    )


def _report(arguments: argparse.Namespace) -> None:
    from sentivote.api.reporting import report

    shares = report(
        arguments.snapshot,
        out=arguments.out,
        by=arguments.by,
        model=arguments.model,
        **given_settings(arguments),
    )
    print_summary(arguments, shares.attrs["summary"], _lines)


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    yield from summary["verdict"]
    yield f"Report on snapshot {summary['snapshot']}: {summary['out']}"
