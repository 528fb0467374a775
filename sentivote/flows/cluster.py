"""Where tasks run: on threads here, or on a Dask cluster."""

from typing import Any

from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from sentivote.errors import InputError, import_extra

_CONNECT_SECONDS = 10


def runner(address: str | None, threads: int = 1) -> TaskRunner[Any]:
    if address is None:
        return ThreadPoolTaskRunner(max_workers=threads)
    dask_runner: TaskRunner[Any] = import_extra("prefect_dask", "dask", "--dask").DaskTaskRunner(
        address=address
    )
    return dask_runner


def worker_count(address: str) -> int:
    """Also the check, before any work, that the cluster can be reached."""
    distributed = import_extra("distributed", "dask", "--dask")
    try:
        with distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
            workers = len(client.nthreads())
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check --dask.") from error
    if not workers:
        raise InputError(
            f"The Dask scheduler at {address} has no workers. Start some with 'dask worker {address}'."
        )
    return workers
