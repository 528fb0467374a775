"""Runs a converted model on the CPU."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import onnxruntime

from sentivote.inference.batches import in_row_order, token_batches
from sentivote.inference.task import Outputs
from sentivote.inference.tokens import Tokens

_TOKEN_BUDGET = 256  # enough to keep the multipliers busy, and few enough to stay in the processor's cache


class OnnxEngine:
    """Each core runs batches of its own, on one shared copy of the weights. No batch is padded."""

    def __init__(self, model: Path | bytes, token_budget: int = _TOKEN_BUDGET) -> None:
        self.session, self.token_budget = open_session(model), token_budget
        self.reads_types = len(self.session.get_inputs()) > 1

    def run(self, inputs: Sequence[Tokens]) -> Outputs:
        def run_batch(rows: list[int]) -> Outputs:
            feed = {"input_ids": np.array([inputs[row].ids for row in rows], np.int64)}
            if self.reads_types:
                feed["token_type_ids"] = np.array([inputs[row].types for row in rows], np.int64)
            return self.session.run(None, feed)[0]

        batches = token_batches([len(tokens.ids) for tokens in inputs], self.token_budget, padding=False)
        with ThreadPoolExecutor(cores()) as pool:
            return in_row_order(batches, list(pool.map(run_batch, batches)))


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # Windows ignores the environment variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan, and keep, a layout for every shape of batch
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # written fused
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def cores() -> int:
    """Those that this process may use; a Dask worker says so through OMP_NUM_THREADS."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdigit() and int(wanted) else joblib.cpu_count()
