"""`sentivote schedule`."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sentivote.cli.common import Commands, add_command, given_settings, print_summary
from sentivote.cli.labeling import LABELING
from sentivote.cli.summaries import counts, dollars, line, quote_lines


def add_commands(commands: Commands) -> None:
    settings = (*LABELING, "monthly_budget", "budget", "dask", "student")
    parser = add_command(commands, "schedule", "label what is new, on a timetable", _schedule, settings)
    parser.add_argument("path", metavar="PATH", help="a file of reviews, or a folder of them")
    parser.add_argument("--cron", required=True, help='when to run, such as "0 2 * * *"')
    parser.add_argument(
        "--timezone", metavar="ZONE", help="the zone of those times (default: this machine's)"
    )
    parser.add_argument("--out", metavar="FILE", help="write the labels here after each run")
    parser.add_argument(
        "--retrain", metavar="DIR", help="save a new model in here whenever the labels change"
    )
    parser.add_argument(
        "--port", type=int, default=0, help="of the local Prefect server (default: any free one)"
    )


def _schedule(arguments: argparse.Namespace) -> None:
    from sentivote.api.scheduling import schedule

    runs = schedule(
        arguments.path,
        arguments.cron,
        timezone=arguments.timezone,
        out=arguments.out,
        retrain=arguments.retrain,
        port=arguments.port,
        on_ready=lambda summary: print(*_ready_lines(summary), sep="\n", file=sys.stderr),
        **given_settings(arguments),
    )
    print_summary(arguments, runs.attrs["summary"], _stopped_lines)


def _ready_lines(summary: dict[str, Any]) -> Iterator[str]:
    if summary["first_run"]:
        yield from quote_lines(summary["first_run"])
    if (cap := summary["settings"]["monthly_budget"]) is not None:
        yield line("Cap", f"{dollars(cap)} a calendar month")
    yield line("Prefect", f"{summary['deployment']} at {summary['server']}")
    yield line(
        "Serving", f'"{summary["cron"]}" in {summary["timezone"]}. Ctrl-C pauses the schedule and ends.'
    )


def _stopped_lines(summary: dict[str, Any]) -> Iterator[str]:
    states = Counter(run["state"] for run in summary["runs"])
    yield f"The schedule is paused. Runs: {counts(states) or 'none'}."
