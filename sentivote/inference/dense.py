"""Dense layers, where nearly all the time goes, in each precision.

Activations are scaled token by token and never over a batch, so a text's answer owes nothing to its
neighbours.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentivote.inference.graph import Graph

Matrix = NDArray[np.float32]
_TINY = 1e-8


def array(parameter: Any) -> Matrix:
    return parameter.detach().numpy()


class Float32:
    """Adds dense layers to a graph. `seen` holds a sample of each layer's inputs, a row a token."""

    table_type: type = np.float32

    def __init__(self, graph: Graph, seen: Mapping[Any, Matrix], weight_limit: int) -> None:
        self.graph, self.seen, self.weight_limit = graph, seen, weight_limit

    def __call__(self, rows: str, *layers: Any) -> list[str]:
        """The outputs of PyTorch `layers` that all read `rows`."""
        return [exact(self.graph, rows, layer) for layer in layers]


def exact(graph: Graph, rows: str, layer: Any) -> str:
    return graph("Gemm", rows, array(layer.weight), array(layer.bias), transB=1)


class Int8(Float32):
    """One scale for each token and one for each output: the fastest."""

    table_type = np.float16

    def __call__(self, rows: str, *layers: Any) -> list[str]:
        graph, seen = self.graph, self.seen[layers[0]]
        smoothing = _smoothing(seen, layers)
        smooth, seen = graph("Mul", rows, 1 / smoothing), seen / smoothing
        # Inputs that have passed GELU are hardly ever negative, so zero need not sit in the middle.
        below, above = np.abs(seen.min(axis=1)).mean(), np.abs(seen.max(axis=1)).mean()
        zero = np.uint8(np.clip(255 * below / (below + above + _TINY), 16, 239))
        highest = graph("Mul", graph("ReduceMax", smooth, [1]), 1 / (255.0 - float(zero)))
        lowest = graph("Mul", graph("ReduceMin", smooth, [1]), -1 / float(zero))
        steps = graph("Max", highest, lowest, _TINY)
        flat_steps = graph("Reshape", steps, [-1])
        zeros = graph("Expand", zero, graph("Shape", flat_steps))
        integers = graph("QuantizeLinear", smooth, flat_steps, zeros, axis=0)

        outputs = []
        for layer in layers:
            weight = array(layer.weight) * smoothing
            rounded, scales = _rounded(weight, self.weight_limit)
            bias = array(layer.bias) + (weight - rounded * scales) @ seen.mean(axis=0)  # undo the mean error
            product = graph("MatMulIntegerToFloat", integers, rounded.T, 1.0, scales.ravel(), zero)
            outputs.append(graph("Add", graph("Mul", product, steps), bias))
        return outputs


class Int8Blocks(Float32):
    """A scale for each block of inputs, which keeps an outlier from coarsening the rest: half as fast."""

    table_type = np.float16
    _BLOCK = 128

    def __call__(self, rows: str, *layers: Any) -> list[str]:
        smoothing = _smoothing(self.seen[layers[0]], layers)
        smooth = self.graph("Mul", rows, 1 / smoothing)
        outputs = []
        for layer in layers:
            width, depth = layer.weight.shape
            weight = np.pad(array(layer.weight) * smoothing, ((0, 0), (0, -depth % self._BLOCK)))
            rounded, scales = _rounded(weight.reshape(width, -1, self._BLOCK), 127)
            unsigned = (rounded.astype(np.int16) + 128).astype(np.uint8)
            outputs.append(
                self.graph(
                    "MatMulNBits", smooth, unsigned, scales[..., 0], "", "", array(layer.bias),
                    K=depth, N=width, bits=8, block_size=self._BLOCK, accuracy_level=4,
                )
            )  # fmt: skip
        return outputs


PRECISIONS = {"int8": Int8, "int8-blocks": Int8Blocks, "float32": Float32}  # the fastest first


def _smoothing(seen: Matrix, layers: tuple[Any, ...]) -> Matrix:
    """What to divide each input by, and multiply its weights by, so that the two share its outliers."""
    inputs = np.abs(seen).max(axis=0)
    inputs = np.maximum(inputs, np.median(inputs)) + _TINY  # one that was quiet in the sample may not stay so
    weights = np.max([np.abs(array(layer.weight)).max(axis=0) for layer in layers], axis=0) + _TINY
    return np.sqrt(inputs / weights)


def _rounded(weight: Matrix, limit: int) -> tuple[NDArray[np.int8], Matrix]:
    scales = np.abs(weight).max(axis=-1, keepdims=True) / limit + _TINY
    return np.rint(weight / scales).astype(np.int8), scales
