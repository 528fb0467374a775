"""Hands a flow work that has passed its checks.

Prefect sends a flow's parameters to its server, and its closure to Dask workers. Such work holds texts, and
perhaps an open ledger, so it can be neither.
"""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from sentivote.flows.server import prefect_api

Result = TypeVar("Result")

_work: ContextVar[Callable[[], Any]] = ContextVar("work")


def hand_over(work: Callable[[], Result], flow: Callable[..., Result], *recorded: Any) -> Result:
    """Run `flow`, whose body calls `do_handed_work`. `recorded` are its parameters, for Prefect's record."""
    with prefect_api():
        context = copy_context()
        context.run(_work.set, work)
        return context.run(flow, *recorded)


def do_handed_work() -> Any:
    return _work.get()()
