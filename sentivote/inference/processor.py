"""What this machine offers: a GPU, a way of multiplying bytes, a place for converted models."""

import ctypes
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from sentivote.files import published
from sentivote.inference.onnx_engine import open_session

_PROBE_SIZE = 64


def cache_folder() -> Path:
    return Path(os.environ.get("SENTIVOTE_CACHE") or user_cache_path("sentivote")).expanduser() / "models"


def has_gpu() -> bool:
    try:  # PyTorch takes seconds to load, so it is asked only where there is a driver
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


@cache
def weight_limit() -> int:
    """The largest int8 weight that ONNX Runtime multiplies rightly here, found by trying.

    Without VNNI, x86 adds pairs of products in 16 bits, which overflow unless the weights keep to 7 bits.
    """
    probe = cache_folder() / "overflow-probe.onnx"  # kept, so that later runs need not load the onnx package
    if not probe.exists():
        _write_probe(probe)
    [sums] = open_session(probe).run(None, {"bytes": np.full((_PROBE_SIZE, _PROBE_SIZE), 255, np.uint8)})
    return 127 if (sums == _PROBE_SIZE * 255 * 127).all() else 64


def _write_probe(file: Path) -> None:
    from onnx import TensorProto

    from sentivote.inference.graph import Graph

    graph = Graph()
    weights = np.full((_PROBE_SIZE, _PROBE_SIZE), 127, np.int8)
    graph.output(
        "sums", graph("MatMulIntegerToFloat", graph.input("bytes", TensorProto.UINT8), weights, 1.0, 1.0)
    )
    with published(file) as draft:
        graph.save(draft, weights_apart=False)
