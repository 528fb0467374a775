"""TF-IDF of word pieces, their pairs and their character n-grams.

A text's characters are never scanned for n-grams: each piece's n-grams are found once, and a text's counts
are the product of two sparse matrices.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array, hstack
from tokenizers import Tokenizer

from sentivote.trainers.tokens import TOKENIZER_FILE, cleaned_parts, learn_tokenizer

FEATURES_FILE = "features.safetensors"
_GRAM_SIZES = (2, 3, 4, 5)
_MIN_TEXTS = 2  # a pair that stands in fewer texts is no feature


@dataclass
class TfidfFeatures:
    """Columns are pieces, then pairs, then n-grams. Words and n-grams are each scaled to unit length."""

    tokenizer: Tokenizer
    pairs: NDArray[np.int64]  # first piece * vocabulary size + second piece
    grams: csr_array  # (pieces, n-grams): how often each piece holds each n-gram
    idf: NDArray[np.float32]

    @classmethod
    def fit(cls, texts: Sequence[str], characters: bool = True) -> tuple[Self, csr_array]:
        """The features of these texts, and their matrix. Without `characters`, only words and pairs."""
        tokenizer = learn_tokenizer(texts)
        size = tokenizer.get_vocab_size()
        rows, ids = _flat_ids(tokenizer, texts)
        pair_rows, pairs = _pairs(rows, ids, size)
        in_texts = pd.DataFrame({"row": pair_rows, "pair": pairs}).drop_duplicates()["pair"].value_counts()
        common_pairs = np.sort(in_texts.index[in_texts >= _MIN_TEXTS].to_numpy())
        grams = _grams_of_pieces(tokenizer) if characters else csr_array((size, 0), dtype=np.float32)
        features = cls(tokenizer, common_pairs, grams, np.empty(0, np.float32))
        blocks = features._counts(rows, ids, len(texts))
        frequency = np.concatenate([np.bincount(block.indices, minlength=block.shape[1]) for block in blocks])
        idf = np.log((1 + len(texts)) / (1 + frequency)) + 1
        features.idf = np.where(frequency > 0, idf, 0).astype(np.float32)
        return features, features._weighted(*blocks)

    @property
    def word_columns(self) -> int:
        return int(self.grams.shape[0]) + len(self.pairs)

    def transform(self, texts: Sequence[str]) -> csr_array:
        return self._weighted(*self._counts(*_flat_ids(self.tokenizer, texts), len(texts)))

    def _counts(self, rows: NDArray, ids: NDArray, texts: int) -> tuple[csr_array, csr_array]:
        size = self.grams.shape[0]
        pair_rows, pairs = _pairs(rows, ids, size)
        columns = pd.Index(self.pairs).get_indexer(pairs)
        pieces = _tally(rows, ids, (texts, size))
        known_pairs = _tally(pair_rows[columns >= 0], columns[columns >= 0], (texts, len(self.pairs)))
        return hstack([pieces, known_pairs], format="csr"), pieces @ self.grams

    def _weighted(self, words: csr_array, grams: csr_array) -> csr_array:
        for block, idf in zip((words, grams), np.split(self.idf, [self.word_columns]), strict=True):
            block.data = (1 + np.log(block.data)) * idf[block.indices]
            squares = csr_array((block.data**2, block.indices, block.indptr), block.shape).sum(axis=1)
            block.data /= np.repeat(np.sqrt(np.maximum(squares, 1e-12)), np.diff(block.indptr))
        return hstack([words, grams], format="csr")

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        grams = {f"grams.{part}": getattr(self.grams, part) for part in ("data", "indices", "indptr")}
        save_file({"pairs": self.pairs, "idf": self.idf, **grams}, folder / FEATURES_FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        stored = load_file(folder / FEATURES_FILE)
        size = tokenizer.get_vocab_size()
        grams = csr_array(
            (stored["grams.data"], stored["grams.indices"], stored["grams.indptr"]),
            shape=(size, len(stored["idf"]) - size - len(stored["pairs"])),
        )
        return cls(tokenizer, stored["pairs"], grams, stored["idf"])


def _flat_ids(tokenizer: Tokenizer, texts: Sequence[str]) -> tuple[NDArray, NDArray]:
    ids = [encoding.ids for part in cleaned_parts(texts) for encoding in tokenizer.encode_batch_fast(part)]
    rows = np.repeat(np.arange(len(ids)), [len(pieces) for pieces in ids])
    return rows, np.fromiter(chain.from_iterable(ids), np.int64)


def _pairs(rows: NDArray, ids: NDArray, size: int) -> tuple[NDArray, NDArray]:
    within_a_text = rows[:-1] == rows[1:]
    return rows[1:][within_a_text], (ids[:-1] * size + ids[1:])[within_a_text]


def _tally(rows: NDArray, columns: NDArray, shape: tuple[int, int]) -> csr_array:
    places = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((np.ones(len(rows), np.float32), places), shape)


def _grams_of_pieces(tokenizer: Tokenizer) -> csr_array:
    size = tokenizer.get_vocab_size()
    found = [
        (piece_id, piece[start : start + length])
        for piece_id, piece in sorted((number, piece) for piece, number in tokenizer.get_vocab().items())
        for length in _GRAM_SIZES
        for start in range(len(piece) - length + 1)
    ]
    table = pd.DataFrame(found, columns=["piece", "gram"])
    columns, distinct = pd.factorize(table["gram"])
    return _tally(table["piece"].to_numpy(), columns, (size, len(distinct)))
