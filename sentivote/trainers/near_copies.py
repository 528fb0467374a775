"""Group texts that are nearly the same, so that a split can keep them together."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sentivote.keys import short_keys, text_keys

MIN_OVERLAP = 0.7  # of the words in either text, the share that both have
_HASHES, _BAND = 64, 4

# Where words are not spaced (Chinese, Japanese, Thai and its neighbours), a character stands for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_REPEATED = re.compile(r"(.)\1+")


def near_copy_groups(texts: Sequence[str] | NDArray[np.object_]) -> NDArray[np.object_]:
    """A key for each text, shared by near-copies and independent of the texts' order.

    Case, punctuation, stretched letters and word order are ignored; overlap is estimated by MinHash.
    """
    keys = np.array(text_keys(texts), object)
    order = np.argsort(keys)
    signatures = _signatures([texts[row] for row in order])
    links = []
    for band in np.hsplit(signatures, _HASHES // _BAND):
        buckets = pd.util.hash_pandas_object(pd.DataFrame(band), index=False).to_numpy()
        first = _first_of_its_kind(buckets)
        rows = np.flatnonzero(first != np.arange(len(first)))
        alike = rows[(signatures[rows] == signatures[first[rows]]).mean(axis=1) >= MIN_OVERLAP]
        links.append([alike, first[alike]])
    pairs = np.hstack(links)
    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(keys), len(keys)))
    _, components = connected_components(graph, directed=False)
    groups = np.empty_like(keys)
    groups[order] = keys[order][_first_of_its_kind(components)]
    return groups


def _first_of_its_kind(values: NDArray[np.integer]) -> NDArray[np.intp]:
    _, first, kind = np.unique(values, return_index=True, return_inverse=True)
    return first[kind]


def _signatures(texts: list[str]) -> NDArray[np.uint32]:
    words = [set(_WORD.findall(text.casefold())) or {text.strip()} for text in texts]
    starts = np.cumsum([0, *map(len, words)])[:-1]
    word_ids, vocabulary = pd.factorize(np.array(list(chain.from_iterable(words)), object))
    hashes = short_keys(text_keys(_REPEATED.sub(r"\1", word) for word in vocabulary))
    signatures = np.empty((len(texts), _HASHES), np.uint32)
    for column in range(_HASHES):
        hashes = pd.util.hash_array(hashes)
        signatures[:, column] = np.minimum.reduceat(hashes.astype(np.uint32)[word_ids], starts)
    return signatures
