"""`sentivote schedule`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentivote.cli.commands import Command, argument
from sentivote.cli.labeling import quote_lines
from sentivote.cli.summaries import counts, dollars, line

if TYPE_CHECKING:
    from sentivote.summaries import ScheduleSummary


def _ready_lines(summary: "ScheduleSummary") -> Iterator[str]:
    if summary["first_run"]:
        yield from quote_lines(summary["first_run"])
    if (cap := summary["settings"]["monthly_budget"]) is not None:
        yield line("Cap", f"{dollars(cap)} a calendar month")
    yield line("Prefect", f"{summary['deployment']} at {summary['server']}")
    if summary["password_file"]:
        yield line("Password", f"in {summary['password_file']}")
    yield line(
        "Serving", f'"{summary["cron"]}" in {summary["timezone"]}. Ctrl-C pauses the schedule and ends.'
    )


@Command(
    "schedule",
    "label what is new, on a timetable",
    argument("path", "PATH", "a file of reviews, or a folder of them"),
    argument("--cron", "TIMES", 'when to run, such as "0 2 * * *"', required=True),
    argument("--timezone", "ZONE", "the zone of those times (default: this machine's)"),
    argument("--out", "FILE", "write the labels here after each run"),
    argument("--retrain", "DIR", "save a new model in here whenever the labels change"),
    argument("--port", "N", "of the local Prefect server (default: any free one)", type=int),
    on_ready=lambda summary: print(*_ready_lines(summary), sep="\n", file=sys.stderr),
)
def _stopped_lines(summary: "ScheduleSummary") -> Iterator[str]:
    states = Counter(str(run["state"]) for run in summary["runs"])
    yield f"The schedule is paused. Runs: {counts(states) or 'none'}."
