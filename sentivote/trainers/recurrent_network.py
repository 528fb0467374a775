"""The network of the recurrent students, in PyTorch for training and as ONNX for scoring."""

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from sentivote.inference.graph import Graph

# ONNX orders a cell's gates differently from PyTorch.
_GATE_ORDER = {"RNN": [0], "GRU": [1, 0, 2], "LSTM": [0, 3, 1, 2]}
_WIDTH = 64
_DROPOUT = 0.2


class RecurrentNetwork(nn.Module):
    """Reads a text in both directions, and classifies the greatest and the mean value of each unit.

    A piece's vector is a learned projection of its fixed `pretrained` one, plus a learned vector of its own.
    So a piece that training never met still means something.
    """

    pretrained: Tensor

    def __init__(self, cell: str, pretrained: Tensor, units: int, classes: int, hints: int) -> None:
        super().__init__()
        self.cell, self.classes = cell, classes
        self.register_buffer("pretrained", pretrained, persistent=False)
        pieces, depth = pretrained.shape
        self.projection = nn.Parameter(torch.randn(depth, _WIDTH) * 0.075)
        self.own = nn.Parameter(torch.zeros(pieces, _WIDTH))
        self.directions = nn.ModuleList(getattr(nn, cell)(_WIDTH, units) for _ in range(2))
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(4 * units, classes + hints)

    def projected(self, pretrained: Tensor) -> Tensor:
        # The factor makes Adam's steps, which have one size for all parameters, suit this one.
        return pretrained @ self.projection * (4 / max(len(self.projection), 1) ** 0.5)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        ids, present, lengths = ids.T, mask.T.bool(), mask.sum(dim=1)
        distinct, places = ids.unique(return_inverse=True)
        table = self.projected(self.pretrained[distinct]) + nn.functional.embedding(distinct, self.own)
        # Reversing each text within its length is several times faster on a CPU than packed sequences.
        steps = torch.arange(len(ids), device=ids.device)[:, None]
        backwards = places.gather(0, (lengths - 1 - steps).clamp(min=0))
        states = torch.cat(
            [
                direction(self.dropout(nn.functional.embedding(order, table)))[0]
                for direction, order in zip(self.directions, (places, backwards), strict=True)
            ],
            dim=2,
        )
        greatest = states.masked_fill(~present[..., None], -1).max(dim=0).values
        mean = (states * present[..., None]).sum(dim=0) / lengths[:, None]
        return self.output(self.dropout(torch.cat([greatest, mean], dim=1)))

    @torch.no_grad()
    def as_onnx(self, all_pretrained: Tensor, trained_pieces: Tensor) -> onnx.ModelProto:
        """A graph over the whole vocabulary, of which this network's rows are the `trained_pieces`."""
        table = self.projected(all_pretrained).index_add_(0, trained_pieces, self.own)
        graph = Graph()
        ids = graph.input("input_ids")  # negative at any padding
        mask = graph("Cast", graph("GreaterOrEqual", ids, 0), to=onnx.TensorProto.INT64)
        lengths = graph("ReduceSum", mask, [1], keepdims=0)
        vectors = graph("Gather", table.half().numpy(), graph("Transpose", ids))
        states = graph(
            self.cell,
            graph("Cast", vectors, to=onnx.TensorProto.FLOAT),
            self._gates("weight_ih_l0"),
            self._gates("weight_hh_l0"),
            np.hstack([self._gates("bias_ih_l0"), self._gates("bias_hh_l0")]),
            graph("Cast", lengths, to=onnx.TensorProto.INT32),
            direction="bidirectional",
            hidden_size=self.directions[0].hidden_size,
            **({"linear_before_reset": 1} if self.cell == "GRU" else {}),
        )  # (steps, directions, texts, units), with zeros at the padding
        present = graph(
            "Cast", graph("Unsqueeze", graph("Transpose", mask), [1, 3]), to=onnx.TensorProto.FLOAT
        )
        greatest = graph("ReduceMax", graph("Add", states, graph("Sub", present, 1.0)), [0], keepdims=0)
        mean = graph(
            "Div", graph("ReduceSum", states, [0], keepdims=0), graph("ReduceSum", present, [0], keepdims=0)
        )
        pooled = graph("Flatten", graph("Transpose", graph("Concat", greatest, mean, axis=0), perm=[1, 0, 2]))
        weights, bias = (values[: self.classes].numpy() for values in self.output.parameters())
        graph.output("logits", graph("Gemm", pooled, weights, bias, transB=1))
        return graph.model

    def _gates(self, parameter: str) -> np.ndarray:
        order = _GATE_ORDER[self.cell]
        gates = (getattr(direction, parameter).chunk(len(order)) for direction in self.directions)
        return torch.stack([torch.cat([parts[gate] for gate in order]) for parts in gates]).numpy()
