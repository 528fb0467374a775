"""The linear `tfidf` student as an ONNX graph, from token ids to logits."""

import numpy as np
import onnx
from onnx import TensorProto

from sentivote.inference.graph import Graph
from sentivote.trainers.classifiers import Linear
from sentivote.trainers.tfidf_features import TfidfFeatures


def tfidf_graph(features: TfidfFeatures, linear: Linear) -> onnx.ModelProto:
    graph = Graph()
    ids, mask = graph.input("input_ids"), graph.input("attention_mask")
    texts = graph("Shape", ids, end=1)
    text_numbers = graph("Range", 0, graph("Squeeze", texts), 1)

    # One number for each occurrence of a feature in a text, so that Unique can count them.
    columns = len(features.idf)
    found = graph("Concat", _piece_columns(graph, features, ids), _pair_columns(graph, features, ids), axis=2)
    real = graph("And", graph("GreaterOrEqual", found, 0), graph("Greater", graph("Unsqueeze", mask, [2]), 0))
    cells = graph("Add", found, graph("Unsqueeze", graph("Mul", text_numbers, columns), [1, 2]))
    cells = graph("Unique", graph("Compress", cells, graph("Reshape", real, [-1])), sorted=0)
    graph.model.graph.node[-1].output.extend(["first_places", "places", "counts"])
    text, column = graph("Div", cells, columns), graph("Mod", cells, columns)

    frequency = graph("Add", graph("Log", graph("Cast", "counts", to=TensorProto.FLOAT)), 1.0)
    values = graph("Mul", frequency, graph("Gather", features.idf, column))
    is_gram = graph("Cast", graph("GreaterOrEqual", column, features.word_columns), to=TensorProto.INT64)
    block = graph("Concat", graph("Unsqueeze", text, [1]), graph("Unsqueeze", is_gram, [1]), axis=1)
    floor = graph("Expand", 1e-12, graph("Concat", texts, [2], axis=0))
    squares = graph("ScatterND", floor, block, graph("Mul", values, values), reduction="add")
    values = graph("Div", values, graph("Sqrt", graph("GatherND", squares, block)))

    terms = graph("Mul", graph("Unsqueeze", values, [1]), graph("Gather", linear.weights, column))
    biases = graph("Expand", linear.bias, graph("Concat", texts, [len(linear.bias)], axis=0))
    graph.output("logits", graph("ScatterND", biases, graph("Unsqueeze", text, [1]), terms, reduction="add"))
    return graph.model


def _piece_columns(graph: Graph, features: TfidfFeatures, ids: str) -> str:
    """(texts, tokens, most): each piece's own column and those of its n-grams, filled out with -1."""
    grams, repeats = features.grams.tocoo(), features.grams.data.astype(int)
    piece, gram = np.repeat(grams.row, repeats), np.repeat(grams.col, repeats)
    place = np.arange(len(piece)) - np.searchsorted(piece, piece)
    table = np.full((grams.shape[0], place.max(initial=0) + 2), -1, np.int32)
    table[:, 0] = np.arange(len(table))
    table[piece, place + 1] = features.word_columns + gram
    return graph("Cast", graph("Gather", table, ids), to=TensorProto.INT64)


def _pair_columns(graph: Graph, features: TfidfFeatures, ids: str) -> str:
    """(texts, tokens, 1): the column of the pair that ends at each token, or -1."""
    size = features.grams.shape[0]
    previous = graph("Slice", graph("Pad", ids, [0, 1, 0, 0], -1), [0], [-1], [1])
    columns = graph(
        "LabelEncoder",
        graph("Add", graph("Mul", previous, size), ids),
        # No pair has the last key; the list may not be empty.
        keys_int64s=[*features.pairs.tolist(), size**2],
        values_int64s=list(range(size, features.word_columns + 1)),
        default_int64=-1,
    )
    graph.model.graph.node[-1].domain = "ai.onnx.ml"
    graph.model.opset_import.append(onnx.helper.make_opsetid("ai.onnx.ml", 3))
    return graph("Unsqueeze", columns, [2])
