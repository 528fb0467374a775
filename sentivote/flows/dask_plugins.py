"""Gives each Dask worker its share of its machine.

Dask sizes a worker by its threads, allowing each one core and that core's part of the memory. A model
uses many cores from one thread, so the machine is shared among the threads that it really runs.
"""

import os
import socket
import sys
from collections.abc import Mapping
from typing import Any

import dask
import joblib
from dask.system import CPU_COUNT
from distributed import NannyPlugin, WorkerPlugin
from distributed.system import MEMORY_LIMIT
from threadpoolctl import threadpool_limits

from sentivote.loopback import bypass_proxies

_NANNY_THREADS = "distributed.nanny.pre-spawn-environ.OMP_NUM_THREADS"
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def host_and_threads(dask_worker: Any) -> tuple[str, int]:
    return socket.gethostname(), dask_worker.state.nthreads


class _Share:
    def __init__(self, threads_by_host: Mapping[str, int]) -> None:
        self._threads_by_host = threads_by_host

    def threads_here(self, own: int) -> int:
        return self._threads_by_host.get(socket.gethostname(), own)

    def lift_memory_limit(self, manager: Any, threads: int) -> None:
        """A limit that is not Dask's default is the user's choice, and stays."""
        if manager.memory_limit == int(MEMORY_LIMIT * min(1, threads / CPU_COUNT)):
            share = MEMORY_LIMIT * threads // self.threads_here(threads)
            manager.memory_limit = max(manager.memory_limit, min(share, MEMORY_LIMIT))


class WorkerShare(_Share, WorkerPlugin):
    name = "sentivote-worker"

    def setup(self, worker: Any) -> None:
        bypass_proxies()
        threads = worker.state.nthreads
        self.lift_memory_limit(worker.memory_manager, threads)
        # The nanny sets these to 1, unless the user has configured another number.
        if worker.nanny and str(dask.config.get(_NANNY_THREADS, None)) == "1":
            cores = max(1, joblib.cpu_count() // self.threads_here(threads))
            os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(cores)))
            threadpool_limits(cores)  # for the libraries that have read them already
            if torch := sys.modules.get("torch"):
                torch.set_num_threads(cores)


class NannyShare(_Share, NannyPlugin):
    """It is the nanny that kills a worker over its limit."""

    name = "sentivote-nanny"

    def setup(self, nanny: Any) -> None:
        self.lift_memory_limit(nanny.memory_manager, nanny.nthreads)
