"""An encoder of the BERT family as an ONNX graph, written from its weights instead of traced."""

from operator import attrgetter
from typing import Any

from onnx import TensorProto

from sentivote.inference.architectures import Architecture, Layer
from sentivote.inference.dense import Float32, array, exact
from sentivote.inference.relative import RelativePositions


class EncoderWriter:
    """Writes `model` into the graph of `dense`. Between layers, the tokens of all texts are rows of a matrix.

    A `padded` graph reads `input_ids` and `attention_mask`. Any other reads `input_ids` and `token_type_ids`
    of texts that have one length.
    """

    def __init__(self, model: Any, architecture: Architecture, dense: Float32, padded: bool = False) -> None:
        self.model, self.architecture, self.dense = model, architecture, dense
        graph = self.graph = dense.graph
        self.width = model.config.hidden_size
        self.ids = graph.input("input_ids")
        self.mask = graph("Cast", graph.input("attention_mask"), to=TensorProto.INT32) if padded else ""
        self.types = graph("Mul", self.ids, 0) if padded else graph.input("token_type_ids")
        self.length = graph("Shape", self.ids, start=1)
        self.text_shape = graph("Concat", graph("Shape", self.ids, end=1), [-1, self.width], axis=0)
        is_deberta = model.config.model_type == "deberta-v2"
        self.relative = RelativePositions(graph, model, self.length) if is_deberta else None

    def write_classifier(self) -> None:
        first_tokens = self._encoded(first_token_only=True)
        pooler, classifier = attrgetter(self.architecture.pooler, self.architecture.classifier)(self.model)
        pooled = self.graph(self.architecture.pooler_activation, exact(self.graph, first_tokens, pooler))
        self.graph.output("logits", exact(self.graph, pooled, classifier))

    def write_mean_of_tokens(self) -> None:
        tokens = self._by_text(self._encoded(first_token_only=False))
        self.graph.output("embedding", self.graph("ReduceMean", tokens, [1], keepdims=0))

    def _encoded(self, first_token_only: bool) -> str:
        *layers, last = self.architecture.layers(self.model)
        rows = self._embedded()
        for layer in layers:
            rows = self._layer(layer, rows, first_token_only=False)
        return self._layer(last, rows, first_token_only)

    def _embedded(self) -> str:
        graph, tables = self.graph, self.model.base_model.embeddings
        words: Any = array(tables.word_embeddings.weight).astype(self.dense.table_type)
        total = graph("Cast", graph("Gather", words, self.ids), to=TensorProto.FLOAT)
        if getattr(tables, "token_type_embeddings", None) is not None:
            total = graph(
                "Add", total, graph("Gather", array(tables.token_type_embeddings.weight), self.types)
            )
        if (positions := tables.position_embeddings) is not None:
            first = 0 if positions.padding_idx is None else positions.padding_idx + 1
            total = graph("Add", total, graph("Slice", array(positions.weight)[first:], [0], self.length))
        return self._normed(self._as_rows(total), tables.LayerNorm)

    def _layer(self, layer: Layer, rows: str, first_token_only: bool) -> str:
        if first_token_only:  # all that a classifier reads of its last layer
            keys, values = self.dense(rows, layer.key, layer.value)
            rows = self.graph("Gather", self._by_text(rows), 0, axis=1)
            [queries] = self.dense(rows, layer.query)
        else:
            queries, keys, values = self.dense(rows, layer.query, layer.key, layer.value)
        attended = self._attention(layer, *map(self._by_text, (queries, keys, values)))
        [change] = self.dense(self._as_rows(attended), layer.attention_out)
        rows = self._normed(self.graph("Add", rows, change), layer.attention_norm)
        [expanded] = self.dense(rows, layer.expand)
        [change] = self.dense(self.graph("Gelu", expanded), layer.contract)
        return self._normed(self.graph("Add", rows, change), layer.output_norm)

    def _attention(self, layer: Layer, queries: str, keys: str, values: str) -> str:
        heads = self.model.config.num_attention_heads
        terms = 3 if self.relative else 1  # that are summed into one score
        scale = (terms * self.width / heads) ** -0.5
        bias = self.relative.bias(layer, queries, keys, scale) if self.relative else ""
        return self.graph(
            "MultiHeadAttention", queries, keys, values, "", self.mask, bias, num_heads=heads, scale=scale
        )

    def _normed(self, rows: str, norm: Any) -> str:
        return self.graph("LayerNormalization", rows, array(norm.weight), array(norm.bias), epsilon=norm.eps)

    def _by_text(self, rows: str) -> str:
        return self.graph("Reshape", rows, self.text_shape)

    def _as_rows(self, by_text: str) -> str:
        return self.graph("Reshape", by_text, [-1, self.width])
