"""DeBERTa's attention to relative positions, with all that no text changes worked out beforehand."""

from typing import Any

import numpy as np
import torch

from sentivote.inference.architectures import Layer
from sentivote.inference.dense import array
from sentivote.inference.graph import Graph
from sentivote.inference.tokens import MAX_TOKENS


class RelativePositions:
    """Scores only the distances that occur in a batch, where transformers scores all 512 for any text."""

    def __init__(self, graph: Graph, model: Any, length: str) -> None:
        self.graph, self.heads = graph, model.config.num_attention_heads
        encoder = model.base_model.encoder
        span = encoder.layer[0].attention.self.pos_ebd_size
        self.embeddings = encoder.get_rel_embedding()[: 2 * span]
        distances = array(encoder.get_rel_pos(torch.empty(1, MAX_TOKENS, 1))[0])
        table = np.clip(distances + span, 0, 2 * span - 1).astype(np.int32)
        buckets = graph("Slice", table, [0, 0], graph("Concat", length, length, axis=0))
        first, last = (graph(end, graph("Reshape", buckets, [-1])) for end in ("ReduceMin", "ReduceMax"))
        self.window = first, graph("Add", last, np.int32(1)), np.array([2], np.int32)
        self.buckets = graph("Sub", buckets, first)  # [query, key], counted from the window's start

    def bias(self, layer: Layer, queries: str, keys: str, scale: float) -> str:
        """What to add to the attention scores: (texts, heads, queries, keys)."""
        graph = self.graph
        buckets = graph("Slice", self.buckets, [0], graph("Shape", queries, start=1, end=2), [0])
        of_queries = self._scores(queries, layer.key, buckets, scale)
        of_keys = self._scores(keys, layer.query, graph("Transpose", buckets), scale)
        return graph("Add", of_queries, graph("Transpose", of_keys, perm=[0, 1, 3, 2]))

    def _scores(self, tokens: str, projection: Any, buckets: str, scale: float) -> str:
        graph = self.graph
        projected = array(projection(self.embeddings)) * scale
        positions = projected.reshape(len(projected), self.heads, -1).transpose(1, 2, 0)
        by_head = graph("Transpose", graph("Reshape", tokens, [0, 0, self.heads, -1]), perm=[0, 2, 1, 3])
        scores = graph("MatMul", by_head, graph("Slice", positions, *self.window))
        shape = graph("Concat", graph("Shape", scores, end=2), [1, 1], axis=0)
        return graph("GatherElements", scores, graph("Expand", buckets, shape), axis=3)
