"""The ledger's record of runs: which are unfinished, so that `retry` can take them up."""

import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NotRequired

from sentivote.store.ledger import Ledger, now
from sentivote.store.snapshot import Origin
from sentivote.summaries import Failures


class Request(Origin):
    gold: NotRequired[str]  # the gold file's path
    retry_of: NotRequired[str]  # the snapshot whose pending rows alone are asked about


class State(StrEnum):
    UNFINISHED = "unfinished"  # running now, or killed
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


def all_runs(ledger: Ledger) -> list[Run]:
    """Oldest first."""
    stored = ledger.rows("SELECT id, started, state, request, snapshot, failures FROM runs ORDER BY id")
    return [
        Run(number, started, State(state), json.loads(request), snapshot, json.loads(failures))
        for number, started, state, request, snapshot, failures in stored
    ]


def open_runs(ledger: Ledger) -> list[Run]:
    return [run for run in all_runs(ledger) if run.state in (State.UNFINISHED, State.PENDING)]


def input_paths(request: Request) -> list[Path]:
    """The files that a run read, its gold file included."""
    return [
        Path(path) for path in (*(file["path"] for file in request["inputs"]), request.get("gold")) if path
    ]


def begin_run(ledger: Ledger, request: Request, replaced: list[Run], resumed: int | None) -> int:
    """Start a run in place of the `replaced` ones, or go on with the one of them that is `resumed`."""
    with ledger.transaction():
        for earlier in replaced:
            ledger.rows("UPDATE runs SET state = ? WHERE id = ?", State.SUPERSEDED, earlier.id)
        ((run,),) = ledger.rows(
            "INSERT INTO runs (id, started, state, request) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET state = excluded.state, request = excluded.request RETURNING id",
            *(resumed, now(), State.UNFINISHED, json.dumps(request)),
        )
    return int(run)


def end_run(ledger: Ledger, run: int, snapshot: str, pending: bool, failures: list[Failures]) -> None:
    state = State.PENDING if pending else State.COMPLETE
    ledger.rows(
        "UPDATE runs SET state = ?, snapshot = ?, failures = ? WHERE id = ?",
        *(state, snapshot, json.dumps(failures), run),
    )
