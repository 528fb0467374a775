"""Where tasks run: on threads here, or on a Dask cluster."""

import socket
from collections import Counter
from typing import Any

from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from sentivote.errors import InputError, import_extra
from sentivote.flows.server import is_embedded

_CONNECT_SECONDS = 10


def runner(address: str | None) -> TaskRunner[Any]:
    if address is None:
        return ThreadPoolTaskRunner(max_workers=1)
    dask_runner: TaskRunner[Any] = import_extra("prefect_dask", "dask", "--dask").DaskTaskRunner(
        address=address
    )
    return dask_runner


def _import_our_defaults() -> None:
    """Unpickling this imports `sentivote.flows`, which turns telemetry off before Prefect is imported."""


def worker_count(address: str) -> int:
    """Also checks, before any work, that the cluster can be reached, and prepares its workers."""
    distributed = import_extra("distributed", "dask", "--dask")
    from sentivote.flows.dask_plugins import NannyShare, WorkerShare, host_and_threads

    try:
        with distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
            client.run_on_scheduler(_import_our_defaults)
            workers = client.run(host_and_threads).values()
            threads_by_host = Counter(host for host, threads in workers for _ in range(threads))
            client.register_plugin(NannyShare(threads_by_host))
            client.register_plugin(WorkerShare(threads_by_host))
    except ImportError as error:
        raise InputError(f"The cluster at {address} needs sentivote on every machine ({error}).") from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check --dask.") from error
    if not workers:
        raise InputError(
            f"The Dask scheduler at {address} has no workers. Start some with 'dask worker {address}'."
        )
    if is_embedded() and set(threads_by_host) != {socket.gethostname()}:
        raise InputError(
            "Dask workers on other machines cannot reach the embedded Prefect server. Set PREFECT_API_URL to "
            "a server that they can reach."
        )
    return len(workers)
