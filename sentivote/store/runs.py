"""The ledger's record of runs: which are unfinished, so that `retry` can take them up."""

import json
import zlib
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import NotRequired

from sentivote.files import damaged, of_shape
from sentivote.sentiment import Status
from sentivote.store.ledger import Ledger, now
from sentivote.store.snapshot import Origin
from sentivote.summaries import Failures, LabelSummary


class Request(Origin):
    gold: NotRequired[str]  # the gold file's path
    retry_of: NotRequired[str]  # the snapshot whose pending rows alone are asked about
    continues: NotRequired[list[int]]  # killed runs whose spending counts against this one's budget
    destinations: NotRequired[dict[str, str]]  # where each service's texts went


class State(StrEnum):
    UNFINISHED = "unfinished"  # running now, or killed
    REFUSED = "refused"  # for its input; only `label` takes it up again
    PENDING = "pending"
    COMPLETE = "complete"
    SUPERSEDED = "superseded"


@dataclass(frozen=True)
class Run:
    id: int
    started: str
    state: State
    request: Request
    snapshot: str | None
    failures: list[Failures]

    @property
    def sharing_a_budget(self) -> set[int]:
        return {self.id, *self.request.get("continues", ())}


def all_runs(ledger: Ledger) -> list[Run]:
    """Oldest first."""
    stored = ledger.rows(
        "SELECT id, started, state, request, snapshot, failures, checksum FROM runs ORDER BY id"
    )
    found = []
    for number, started, state, request, snapshot, failures, checksum in stored:
        try:
            run = Run(number, started, State(state), json.loads(request), snapshot, json.loads(failures))
        except ValueError:
            run = None
        if run is None or checksum not in (None, _checksum(request, failures)):
            raise damaged("ledger", ledger.path, f"its record of run {number} cannot be read")
        of_shape(Request, run.request, "ledger", ledger.path)
        of_shape(list[Failures], run.failures, "ledger", ledger.path)
        found.append(run)
    return found


def save_run(ledger: Ledger, run: Run) -> None:
    request, failures = json.dumps(run.request), json.dumps(run.failures)
    ledger.rows(
        "REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(run.id, run.started, run.state, request, run.snapshot, failures, _checksum(request, failures)),
    )


def _checksum(request: str, failures: str) -> int:
    return zlib.crc32((request + failures).encode())


def open_runs(ledger: Ledger) -> list[Run]:
    return [run for run in all_runs(ledger) if run.state not in (State.COMPLETE, State.SUPERSEDED)]


def input_paths(request: Request) -> list[Path]:
    """The files that a run read, its gold file included."""
    return [
        Path(path) for path in (*(file["path"] for file in request["inputs"]), request.get("gold")) if path
    ]


def begin_run(ledger: Ledger, request: Request, replaced: list[Run]) -> Run:
    """Start a run in place of the `replaced` ones. An unended one on the same files keeps its number."""
    number = max((run.id for run in all_runs(ledger)), default=0) + 1
    run = Run(number, now(), State.UNFINISHED, request, None, [])
    with ledger.transaction():
        for earlier in replaced:
            save_run(ledger, replace(earlier, state=State.SUPERSEDED))
            if earlier.state != State.PENDING and earlier.request["inputs"] == request["inputs"]:
                run = replace(earlier, state=State.UNFINISHED, request=request)
        save_run(ledger, run)
    return run


def end_run(ledger: Ledger, run: Run, summary: LabelSummary) -> None:
    state = State.PENDING if Status.PENDING in summary["status"] else State.COMPLETE
    save_run(
        ledger,
        replace(run, state=state, snapshot=Path(summary["snapshot"]).name, failures=summary["failures"]),
    )
