"""Dense layers, where nearly all the time goes, in each precision.

Activations are scaled token by token and never over a batch, so a text's answer owes nothing to its
neighbours.
"""

from collections.abc import Mapping
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

from sentivote.inference.graph import Graph
from sentivote.inference.processor import weight_limit

Matrix = NDArray[np.float32]
_TINY = 1e-8
_ROTATED_TOGETHER = 32


def array(parameter: Any) -> Matrix:
    return parameter.detach().numpy()


def exact(graph: Graph, rows: str, layer: Any) -> str:
    return graph("Gemm", rows, array(layer.weight), array(layer.bias), transB=1)


class Float32:
    """Adds dense layers to a graph. `peaks` holds, by layer, the largest size seen of each input."""

    table_type: type = np.float32

    def __init__(self, graph: Graph, peaks: Mapping[Any, Matrix]) -> None:
        self.graph, self.peaks = graph, peaks

    def __call__(self, rows: str, *layers: Any) -> list[str]:
        """The outputs of PyTorch `layers` that all read `rows`."""
        return [exact(self.graph, rows, layer) for layer in layers]


class Int8(Float32):
    """One scale for each token and one for each output: the fastest.

    A few huge inputs would leave the rest a handful of steps, so they are first scaled down, and then spread
    over their neighbours by a rotation. The weights take the opposite changes, which keeps the product.
    """

    table_type = np.float16

    def __call__(self, rows: str, *layers: Any) -> list[str]:
        graph = self.graph
        weights = [array(layer.weight) for layer in layers]
        width, depth = weights[0].shape
        if depth <= width:  # after GELU, outliers keep to no one input, and this would only harm
            smoothing = _smoothing(self.peaks[layers[0]], weights)
            rows = graph("Mul", rows, 1 / smoothing)
            weights = [weight * smoothing for weight in weights]
        size = gcd(depth, _ROTATED_TOGETHER)
        rotation = hadamard(size, np.float32) / size**0.5
        rows = graph("Reshape", graph("MatMul", graph("Reshape", rows, [-1, size]), rotation), [-1, depth])
        weights = [(weight.reshape(-1, size) @ rotation).reshape(weight.shape) for weight in weights]
        products = zip(self._products(rows, weights), layers, strict=True)
        return [graph("Add", product, array(layer.bias)) for product, layer in products]

    def _products(self, rows: str, weights: list[Matrix]) -> list[str]:
        graph, zero = self.graph, np.uint8(128)
        lowest = graph("Neg", graph("ReduceMin", rows, [1]))
        steps = graph("Div", graph("Max", graph("ReduceMax", rows, [1]), lowest, _TINY), 127.0)
        flat_steps = graph("Reshape", steps, [-1])
        zeros = graph("Expand", zero, graph("Shape", flat_steps))
        integers = graph("QuantizeLinear", rows, flat_steps, zeros, axis=0)
        products = []
        for weight in weights:
            rounded, scales = _rounded(weight, weight_limit())
            product = graph("MatMulIntegerToFloat", integers, rounded.T, 1.0, scales.ravel(), zero)
            products.append(graph("Mul", product, steps))
        return products


class Int8Blocks(Int8):
    """A scale for each block of inputs: closer, and little over half as fast."""

    def _products(self, rows: str, weights: list[Matrix]) -> list[str]:
        products = []
        for weight in weights:
            width, depth = weight.shape
            size = gcd(depth, 128)
            rounded, scales = _rounded(weight.reshape(width, -1, size), 127)
            unsigned = (rounded.astype(np.int16) + 128).astype(np.uint8)
            product = self.graph(
                "MatMulNBits", rows, unsigned, scales[..., 0], K=depth, N=width, bits=8, block_size=size,
                accuracy_level=4,
            )  # fmt: skip
            products.append(product)
        return products


PRECISIONS = {"int8": Int8, "int8-blocks": Int8Blocks, "float32": Float32}  # the fastest first


def _smoothing(peaks: Matrix, weights: list[Matrix]) -> Matrix:
    """What to divide each input by, and multiply its weights by, so that the two share its outliers."""
    inputs = np.maximum(peaks, np.median(peaks))  # one that was quiet in the sample may not stay so
    return np.sqrt((inputs + _TINY) / (np.abs(np.concatenate(weights)).max(axis=0) + _TINY))


def _rounded(weight: Matrix, limit: int) -> tuple[NDArray[np.int8], Matrix]:
    scales = np.abs(weight).max(axis=-1, keepdims=True) / limit + _TINY
    return np.rint(weight / scales).astype(np.int8), scales
