"""The labeling flow: a task for each batch, and every service at once."""

from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextvars import copy_context
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from sentivote.flows import cluster
from sentivote.flows.handover import do_handed_work, hand_over
from sentivote.flows.privacy import errors_without_texts
from sentivote.jobs import labeling
from sentivote.jobs.batches import Batch, Dispatch
from sentivote.jobs.run import LabelingRun
from sentivote.labelers.base import Service
from sentivote.settings import Settings, checked
from sentivote.store.snapshot import Snapshot
from sentivote.votes import Answer

FLOW_NAME = "sentivote-label"
# Overlapping batches keep a service at its rate while one batch waits for its last retries.
_BATCHES_AT_ONCE_FOR_A_SERVICE = 3
_MOST_PATHS_RECORDED = 100


@task(name="ask", cache_policy=NO_CACHE, persist_result=False)
def ask(batch: Batch) -> list[Answer]:
    return batch.answer()


def _ask_on_cluster(runner: Any, batch: Batch) -> list[Answer]:
    answers: list[Answer] = runner.submit(ask, {"batch": batch}).result()
    return answers


def _dispatch(
    batches: Sequence[Batch], runner: Any = None, workers: int = 0
) -> Generator[tuple[Batch, list[Answer]], None, None]:
    """Each service has threads of its own. Local models take turns here, since each uses every core."""
    services = {batch.labeler for batch in batches if isinstance(batch.labeler, Service)}
    pools: dict[object, ThreadPoolExecutor] = {
        service: ThreadPoolExecutor(_BATCHES_AT_ONCE_FOR_A_SERVICE) for service in services
    }
    local_at_once = max(1, 2 * workers)
    local_pool = ThreadPoolExecutor(local_at_once)
    ask_local = partial(_ask_on_cluster, runner) if runner else ask
    waiting = (batch for batch in batches if batch.till is None)
    running: dict[Future[list[Answer]], Batch] = {}

    def start(some: Iterable[Batch]) -> None:
        for batch in some:
            pool = pools.get(batch.labeler, local_pool)
            running[pool.submit(copy_context().run, ask if batch.till else ask_local, batch)] = batch

    try:
        start(batch for batch in batches if batch.till)
        start(islice(waiting, local_at_once))
        while running:
            finished = next(as_completed(running))
            batch = running.pop(finished)
            yield batch, finished.result()
            finished.result().clear()  # Prefect holds every task's result until the flow ends
            if batch.till is None:
                # Only now that the last one is committed, or answers would pile up in memory.
                start(islice(waiting, 1))
    except BaseException:
        for service in services:
            service.stop()
        raise
    finally:
        for pool in (local_pool, *pools.values()):
            pool.shutdown(wait=False, cancel_futures=True)
        # Requests in flight are paid for: wait until their answers are in the ledger.
        for pool in pools.values():
            pool.shutdown()


def _carry_out(run: LabelingRun) -> Snapshot:
    address = run.settings.dask
    if address is None:
        return run.carry_out(_dispatch)
    workers = cluster.worker_count(address)
    with cluster.runner(address) as runner:
        dispatch: Dispatch = partial(_dispatch, runner=runner, workers=workers)
        return run.carry_out(dispatch)


def run_as_flow(run: LabelingRun) -> Snapshot:
    """Carry out a run that has passed its checks."""
    paths = [file["path"] for file in run.description["inputs"]]
    recorded = paths[:_MOST_PATHS_RECORDED], str(run.settings.workspace)
    return hand_over(partial(_carry_out, run), _checked_run_flow, *recorded)


@flow(name=FLOW_NAME, persist_result=False)
def _checked_run_flow(paths: list[str], workspace: str) -> Snapshot:
    """Label reviews. The parameters say which, for Prefect's record."""
    snapshot: Snapshot = do_handed_work()
    return snapshot


@flow(name=FLOW_NAME, persist_result=False)
def label_flow(paths: list[str], settings: dict[str, Any], out: str | None = None) -> dict[str, Any]:
    """Label files or folders; the flow to deploy. Returns the summary."""
    with errors_without_texts():
        labels = labeling.label(
            paths, checked(Settings, settings, "the flow"), _carry_out, Path(out) if out else None
        )
    return dict(labels.attrs["summary"])
