"""The ledger's record of runs: which are unfinished, so that `retry` can take them up."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sentivote.store.ledger import Ledger, now


class State(StrEnum):
    UNFINISHED = "unfinished"  # running now, or killed
    PENDING = "pending"
    COMPLETE = "complete"
    SUPERSEDED = "superseded"


@dataclass(frozen=True)
class Run:
    """`scope` identifies the inputs. `request` holds their description and the settings."""

    id: int
    scope: str
    started: str
    state: State
    request: dict[str, Any]
    snapshot: str | None
    failures: list[dict[str, Any]]


def all_runs(ledger: Ledger) -> list[Run]:
    """Oldest first."""
    stored = ledger.rows(
        "SELECT id, scope, started, state, request, snapshot, failures FROM runs ORDER BY id"
    )
    return [
        Run(number, scope, started, State(state), json.loads(request), snapshot, json.loads(failures))
        for number, scope, started, state, request, snapshot, failures in stored
    ]


def open_runs(ledger: Ledger) -> list[Run]:
    return [run for run in all_runs(ledger) if run.state in (State.UNFINISHED, State.PENDING)]


def interrupted_run(ledger: Ledger, scope: str) -> int | None:
    """The run over these inputs that was killed. Going on with it keeps its spending under the same cap."""
    found = ledger.rows("SELECT id FROM runs WHERE scope = ? AND state = ?", scope, State.UNFINISHED)
    return found[0][0] if found else None


def begin_run(ledger: Ledger, scope: str, request: dict[str, Any]) -> int:
    """Start a run, or go on with the killed one, in place of any earlier run over the same inputs."""
    with ledger.transaction():
        ledger.rows(
            "UPDATE runs SET state = ? WHERE scope = ? AND state = ?", State.SUPERSEDED, scope, State.PENDING
        )
        ((run,),) = ledger.rows(
            "INSERT INTO runs (id, scope, started, state, request) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET request = excluded.request RETURNING id",
            *(interrupted_run(ledger, scope), scope, now(), State.UNFINISHED, json.dumps(request)),
        )
    return int(run)


def end_run(ledger: Ledger, run: int, snapshot: str, pending: bool, failures: list[dict[str, Any]]) -> None:
    state = State.PENDING if pending else State.COMPLETE
    ledger.rows(
        "UPDATE runs SET state = ?, snapshot = ?, failures = ? WHERE id = ?",
        *(state, snapshot, json.dumps(failures), run),
    )
