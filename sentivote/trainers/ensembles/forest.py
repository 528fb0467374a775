"""A random forest over which features a text has: grown by scikit-learn, kept and run as ONNX."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sentivote.inference.onnx_engine import cores, open_session
from sentivote.sentiment import Floats

_ROWS_AT_ONCE = 256  # they are made dense
_SMOOTHING = 1e-3  # no class is impossible because no tree met it


class Forest:
    def __init__(self, serialised: bytes) -> None:
        self.serialised = serialised
        self.session = open_session(serialised)

    @classmethod
    def fit(
        cls, present: csr_array, labels: NDArray[np.intp], weights: Floats, trees: int, seed: int
    ) -> Self:
        from sklearn.ensemble import RandomForestClassifier

        # Trees on text are deep, and most of their time goes on twigs that add nothing to the vote.
        forest = RandomForestClassifier(
            trees, max_samples=max(len(labels) // 3, 200), min_samples_leaf=2, n_jobs=-1, random_state=seed
        )
        return cls.of(forest.fit(present, labels, weights))

    @classmethod
    def of(cls, forest: Any) -> Self:
        return cls(_as_onnx(forest))

    def logits(self, present: csr_array) -> Floats:
        def shares(start: int) -> Floats:
            return self.session.run(None, {"present": present[start : start + _ROWS_AT_ONCE].toarray()})[0]

        with ThreadPoolExecutor(cores()) as pool:
            parts = list(pool.map(shares, range(0, present.shape[0], _ROWS_AT_ONCE)))
        return np.log(np.concatenate(parts, dtype=np.float64) + _SMOOTHING)

    def save(self, file: Path) -> None:
        file.write_bytes(self.serialised)

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(file.read_bytes())


def _as_onnx(forest: Any) -> bytes:
    """A graph from `present` (texts, features) to the trees' mean `shares` of each class."""
    from onnx import TensorProto, helper

    trees = [estimator.tree_ for estimator in forest.estimators_]
    tree_of_node = np.repeat(np.arange(len(trees)), [tree.node_count for tree in trees])
    node_ids = np.concatenate([np.arange(tree.node_count) for tree in trees])
    feature, threshold, left, right, shares = (
        np.concatenate([getattr(tree, part) for tree in trees])
        for part in ("feature", "threshold", "children_left", "children_right", "value")
    )
    is_leaf = left < 0
    leaves, classes = np.nonzero(shares[:, 0] * is_leaf[:, None])
    integers = {
        "nodes_treeids": tree_of_node,
        "nodes_nodeids": node_ids,
        "nodes_featureids": feature.clip(0),
        "nodes_truenodeids": left.clip(0),
        "nodes_falsenodeids": right.clip(0),
        "target_treeids": tree_of_node[leaves],
        "target_nodeids": node_ids[leaves],
        "target_ids": classes,
    }
    floats = {"nodes_values": threshold, "target_weights": shares[leaves, 0, classes] / len(trees)}
    node = helper.make_node(
        "TreeEnsembleRegressor", ["present"], ["shares"], domain="ai.onnx.ml", n_targets=forest.n_classes_
    )
    # Added directly: `make_node` would check the type of each of millions of values.
    add = node.attribute.add
    add(name="nodes_modes", type="STRINGS", strings=np.where(is_leaf, b"LEAF", b"BRANCH_LEQ").tolist())
    for name, values in integers.items():
        add(name=name, type="INTS", ints=values.tolist())
    for name, values in floats.items():
        add(name=name, type="FLOATS", floats=values.tolist())
    present, result = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width])
        for name, width in (("present", forest.n_features_in_), ("shares", forest.n_classes_))
    )
    graph = helper.make_graph([node], "forest", [present], [result])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("ai.onnx.ml", 3)], ir_version=10)
    return bytes(model.SerializeToString())
