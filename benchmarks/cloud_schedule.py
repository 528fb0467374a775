"""A schedule that fires twice on a real Prefect server: in an outage, and after it, with a new file.

python -m benchmarks.cloud_schedule DATA_FOLDER
"""

import signal
import tempfile
import time
from pathlib import Path

from benchmarks import cloud_rig as rig
from benchmarks.datasets import load
from sentivote.store.workspace import Workspace

SECONDS_TO_END_A_RUN = 10


def main():
    arguments = rig.parser(__doc__, rows=600).parse_args()
    reviews = load(arguments.data, "flipkart", arguments.rows, arguments.seed)
    with tempfile.TemporaryDirectory() as name, rig.emulator(rig.HIGH_LIMITS) as server:
        folder, half = Path(name), len(reviews) // 2
        (folder / "inbox").mkdir()
        reviews[:half].to_csv(folder / "inbox" / "monday.csv", index=False)
        workspace, watson = Workspace(folder / ".sentivote"), server.services["watson"]
        up, watson.conditions = watson.conditions, watson.conditions.model_copy(update={"state": "down"})

        flags = ("--cron", "* * * * *", "--monthly-budget", 10, *rig.panel(rig.HIGH_LIMITS, backoff=0.01))
        command = rig.Command(folder, server, "schedule", "inbox", *flags)
        try:
            command.wait_until(lambda: len(workspace.snapshot_paths()) == 1)
            watson.conditions = up
            reviews[half:].to_csv(folder / "inbox" / "tuesday.csv", index=False)
            command.wait_until(lambda: len(workspace.snapshot_paths()) == 2)
            time.sleep(SECONDS_TO_END_A_RUN)
        finally:
            command.signal(signal.SIGINT)
        finished = command.finish()
        print(finished.message, *finished.summary["runs"], sep="\n")
        states = [run["state"] for run in finished.summary["runs"]]
        last = workspace.snapshot().manifest["summary"]
        repeats = max(max(server.services[service].answered.values()) for service in rig.SERVICES)
        results = [
            rig.check(f"the runs' states in Prefect: {states}", states[:2] == ["Failed", "Completed"]),
            rig.check(f"the second run covers {last['rows']} rows", last["rows"] == len(reviews)),
            rig.check(f"none is pending; it asked {last['asked']}", "pending" not in last["status"]),
            rig.check("no service answered a text twice", repeats == 1),
            rig.check("Ctrl-C ended it with status 0", finished.status == 0),
        ]
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
