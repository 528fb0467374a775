"""The labeling flow, with a task for each batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from sentivote.engine.executor import Executor, answer
from sentivote.engine.inputs import read_inputs
from sentivote.engine.labeling import carry_out
from sentivote.engine.output import deliver
from sentivote.engine.starting import new_run, see_through
from sentivote.flows import cluster
from sentivote.flows.privacy import errors_without_texts
from sentivote.settings import Settings, checked
from sentivote.store.workspace import Workspace
from sentivote.summaries import LabelSummary

ask = task(name="ask", cache_policy=NO_CACHE, persist_result=False)(answer)


@flow(name="sentivote-label", persist_result=False)
def label_flow(
    paths: list[str], settings: dict[str, Any], out: str | None = None, run: int | None = None
) -> LabelSummary:
    """Label files or folders. The verbs pass the number of a `run` that they have staged instead."""
    with errors_without_texts():
        given = checked(Settings, settings, "the flow")
        with _executor(given.dask) as executor:
            if run is not None:
                return carry_out(run, given, executor)
            inputs = read_inputs([Path(path) for path in paths], given, out=out)
            workspace = Workspace(given.workspace)
            with workspace.writing() as ledger:
                new = new_run(inputs, ledger)
                new.check()
                return see_through(
                    workspace,
                    ledger,
                    [new.begin()],
                    lambda begun: carry_out(begun.id, given, executor),
                    lambda done: deliver(done[0], inputs.reviews, out),
                ).attrs["summary"]


@contextmanager
def _executor(address: str | None) -> Iterator[Executor]:
    if address is None:
        yield Executor(ask, ask)
        return
    workers = cluster.worker_count(address)
    with cluster.runner(address) as runner:
        yield Executor(ask, lambda batch: runner.submit(ask, {"batch": batch}).result(), 2 * workers)
