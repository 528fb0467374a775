"""Batches sized by tokens, not by texts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def token_batches(lengths: Sequence[int], budget: int, padding: bool = True) -> list[list[int]]:
    """Row numbers in batches of at most `budget` tokens, padding included, the longest rows first.

    Without `padding`, the rows of a batch have one length. A row over the budget is a batch of its own.
    """
    batches: list[list[int]] = []
    width = 0
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        if batches and (len(batches[-1]) + 1) * width <= budget and (padding or lengths[row] == width):
            batches[-1].append(row)
        else:
            batches.append([row])
            width = lengths[row]
    return batches


def padded(rows: Sequence[Sequence[int]], filler: int = 0) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rows as one matrix, filled out on the right, and its attention mask."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    matrix = np.full(mask.shape, filler, np.int64)
    matrix[mask] = np.concatenate(rows)
    return matrix, mask.astype(np.int64)


def in_row_order(batches: list[list[int]], outputs: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    """The outputs of `batches` as one matrix, in the order that the rows had."""
    return np.concatenate(outputs)[np.argsort(np.concatenate(batches))]
