"""Runs a converted model on the CPU."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import onnxruntime
from onnx import TensorProto

from sentivote.inference.batches import in_row_order, token_batches
from sentivote.inference.graph import Graph
from sentivote.inference.task import Outputs
from sentivote.inference.tokens import Tokens

_TOKEN_BUDGET = 256  # enough to keep the multipliers busy, and few enough to stay in the processor's cache


class OnnxEngine:
    """Each core runs batches of its own, on one shared copy of the weights. No batch is padded."""

    def __init__(self, file: Path) -> None:
        self.session = _session(str(file))

    def run(self, inputs: Sequence[Tokens]) -> Outputs:
        def run_batch(rows: list[int]) -> Outputs:
            feed = {
                "input_ids": np.array([inputs[row].ids for row in rows], np.int64),
                "token_type_ids": np.array([inputs[row].types for row in rows], np.int64),
            }
            return self.session.run(None, feed)[0]

        batches = token_batches([len(tokens.ids) for tokens in inputs], _TOKEN_BUDGET, padding=False)
        with ThreadPoolExecutor(_cores()) as pool:
            return in_row_order(batches, list(pool.map(run_batch, batches)))


@cache
def weight_limit() -> int:
    """The largest int8 weight that this processor multiplies rightly.

    Without VNNI, x86 adds pairs of products in 16 bits, which overflow unless the weights keep to 7 bits.
    """
    graph, size = Graph(), 64
    activations = graph.input("activations", TensorProto.UINT8)
    weights = np.full((size, size), 127, np.int8)
    graph.output("sums", graph("MatMulIntegerToFloat", activations, weights, 1.0, 1.0))
    session = _session(graph.model.SerializeToString())
    [sums] = session.run(None, {activations: np.full((size, size), 255, np.uint8)})
    return 127 if (sums == size * 255 * 127).all() else 64


def _session(model: str | bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # Windows ignores the environment variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan, and keep, a layout for every shape of batch
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # written fused
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _cores() -> int:
    """Those that this process may use; a Dask worker says so through OMP_NUM_THREADS."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdigit() and int(wanted) else joblib.cpu_count()
