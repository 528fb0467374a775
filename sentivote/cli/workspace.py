"""`status` and `forget`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentivote.cli.commands import Command, argument
from sentivote.cli.summaries import counts, dollars, failure_lines, line

if TYPE_CHECKING:
    from sentivote.api.forgetting import ForgetSummary
    from sentivote.api.status import StatusSummary

_LATEST_SHOWN = 10


@Command("status", "runs, snapshots, failures and money spent")
def _status_lines(status: "StatusSummary") -> Iterator[str]:
    if not status["runs"]:
        yield f"Nothing has been labelled in {status['workspace']} yet."
        return
    for run in status["runs"][-_LATEST_SHOWN:]:
        more = f" and {len(run['inputs']) - 1} more" if len(run["inputs"]) > 1 else ""
        yield line(
            f"Run {run['run']}",
            f"{run['started']}  {run['state']}  {dollars(run['cost_usd'])}  {run['inputs'][0]}{more}",
        )
    for snapshot in status["snapshots"][-_LATEST_SHOWN:]:
        if "error" in snapshot:
            yield line("Snapshot", snapshot["error"])
        else:
            simulated = " (mock or emulated votes)" if snapshot["simulated"] else ""
            yield line("Snapshot", f"{snapshot['name']}  {counts(snapshot['status'])}{simulated}")
    if status["snapshots"] and status["latest"] != status["snapshots"][-1]["name"]:
        yield line("Latest", f"{status['latest']}, since the later ones hold older reviews")
    yield from failure_lines(status["failures"])
    if status["corrections"]:
        yield line("Corrected", f"{status['corrections']:,} texts")
    for spent in status["spending"]:
        emulated = " (not real money)" if spent["emulated"] else ""
        yield line("Spent", f"{spent['month']}  {spent['labeler']} {dollars(spent['usd'])}{emulated}")
    if any(run["state"] in ("unfinished", "pending") for run in status["runs"]):
        yield "'sentivote retry' takes up pending runs, and unfinished ones that are no longer running."


@Command(
    "forget",
    "erase reviews from the workspace for good",
    argument("reviews", "FILE", "the reviews' ids, their text or both"),
    incomplete=lambda summary: summary["damaged"],
)
def _forget_lines(summary: "ForgetSummary") -> Iterator[str]:
    yield line("Forgot", f"{summary['reviews']:,} reviews; later runs will leave them out")
    yield line(
        "Snapshots",
        ", ".join(f"{name} ({rows:,} rows)" for name, rows in summary["snapshots"].items())
        or "none held them",
    )
    if summary["not_found"]:
        yield line("Not found", f"{', '.join(summary['not_found'])}: check them against a labels file")
    yield line("Services", ", ".join(summary["services"]) or "none was sent them")
    yield line("Models", ", ".join(summary["models"]) or "none was trained on them")
    for damage in summary["damaged"]:
        yield line(
            "Not erased", f"{damage} Then run 'forget' again; or delete it, as it may hold the reviews."
        )
    yield "Files outside the workspace (exports, labels, reports, review sheets, models) were not changed."
