"""Batches of texts, and the threads on which they are answered."""

from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextvars import copy_context
from dataclasses import dataclass
from itertools import islice

from sentivote.errors import InputError
from sentivote.labelers.base import Budget, Labeler
from sentivote.votes import Answer, Failure

# Overlapping batches keep a service at its rate while one batch waits for its last retries.
_BATCHES_AT_ONCE_FOR_A_SERVICE = 3


class Batch:
    """Only a service's batch has a budget, and so must be answered in this process.

    Not a dataclass, since Prefect and Dask would each walk through its texts in search of futures.
    """

    def __init__(
        self, labeler: Labeler, texts: list[str], languages: list[str], budget: Budget | None = None
    ) -> None:
        self.labeler, self.texts, self.languages, self.budget = labeler, texts, languages, budget


def answer(batch: Batch) -> list[Answer]:
    """A local labeler's answers. A service's go to its budget, request by request."""
    if batch.budget is None:
        return _ask(batch.labeler, batch.texts, batch.languages)
    batch.labeler.ask_paying(batch.texts, batch.languages, batch.budget)
    return []


def _ask(labeler: Labeler, texts: list[str], languages: list[str]) -> list[Answer]:
    try:
        answers = labeler.ask(texts, languages)
        if len(answers) != len(texts):
            raise ValueError(f"{len(answers)} answers for {len(texts)} texts")
        return answers
    except (InputError, OSError):
        raise
    except Exception as error:
        if len(texts) > 1:  # one bad text must not cost its batch
            return [
                _ask(labeler, [text], [language])[0] for text, language in zip(texts, languages, strict=True)
            ]
        # The error's own words could quote a review, and `forget` could not find them.
        return [Failure(f"the labeler raised {type(error).__name__}")]


@dataclass(frozen=True)
class Executor:
    """Each service has threads of its own. Local models take turns, since each uses every core.

    A flow passes `answer` as a task; for a cluster, `for_local` sends it there, `local_at_once` at a time.
    """

    for_services: Callable[[Batch], list[Answer]] = answer
    for_local: Callable[[Batch], list[Answer]] = answer
    local_at_once: int = 1

    def run(self, batches: Sequence[Batch]) -> Generator[tuple[Batch, list[Answer]], None, None]:
        """Yields batches as they end, and stops early when it is closed."""
        services = {batch.labeler for batch in batches if batch.budget}
        pools = {service: ThreadPoolExecutor(_BATCHES_AT_ONCE_FOR_A_SERVICE) for service in services}
        local_pool = ThreadPoolExecutor(self.local_at_once)
        waiting = (batch for batch in batches if not batch.budget)
        running: dict[Future[list[Answer]], Batch] = {}

        def start(some: Iterable[Batch], ask: Callable[[Batch], list[Answer]]) -> None:
            for batch in some:
                # Prefect finds a task's flow through the context.
                running[pools.get(batch.labeler, local_pool).submit(copy_context().run, ask, batch)] = batch

        try:
            start((batch for batch in batches if batch.budget), self.for_services)
            start(islice(waiting, self.local_at_once), self.for_local)
            while running:
                finished = next(as_completed(running))
                batch = running.pop(finished)
                yield batch, finished.result()
                finished.result().clear()  # Prefect holds every task's result until the flow ends
                if not batch.budget:
                    # Only now that the last one is committed, or answers would pile up in memory.
                    start(islice(waiting, 1), self.for_local)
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
