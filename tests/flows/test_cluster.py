import joblib
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from sentivote.flows.cluster import worker_count
from sentivote.flows.dask_plugins import NannyShare
from sentivote.inference.onnx_engine import cores


def test_a_lone_worker_with_one_thread_gets_the_whole_machine_also_after_a_restart():
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=1, **quiet) as cluster, Client(cluster) as client:
        assert client.submit(cores, pure=False).result() == 1
        assert worker_count(cluster.scheduler_address) == 1
        for restart in (client.restart, lambda: None):
            assert client.submit(cores, pure=False).result() == joblib.cpu_count()
            for nanny in (False, True):
                limits = client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit, nanny=nanny)
                assert list(limits.values()) == [MEMORY_LIMIT]
            restart()


def test_a_memory_limit_that_the_user_chose_stays():
    class Manager:
        memory_limit = 123_456_789

    NannyShare({}).lift_memory_limit(manager := Manager(), threads=1)
    assert manager.memory_limit == 123_456_789
