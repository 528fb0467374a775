"""A small way to write ONNX graphs."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"Gelu", "MatMulIntegerToFloat", "MatMulNBits", "MultiHeadAttention"}


class Graph:
    """Call it to add an operator. Strings name earlier results; anything else becomes a constant."""

    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        self.model = helper.make_model(helper.make_graph([], "sentivote", [], []), opset_imports=opsets)
        self.model.ir_version = 10

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        nodes = self.model.graph.node
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        result = f"{operator}_{len(nodes)}"
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant_{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def input(self, name: str, kind: int = onnx.TensorProto.INT64) -> str:
        self.model.graph.input.append(helper.make_tensor_value_info(name, kind, ["texts", "tokens"]))
        return name

    def output(self, name: str, value: str) -> None:
        self.model.graph.node.append(helper.make_node("Identity", [value], [name]))
        described = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["texts", "outputs"])
        self.model.graph.output.append(described)

    def save(self, file: Path, weights_apart: bool) -> None:
        """Weights in a file of their own may pass 2 GB, and are mapped into memory instead of read."""
        onnx.save(self.model, file, save_as_external_data=weights_apart, location=f"{file.stem}.weights")
