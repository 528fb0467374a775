"""A text's identity, and random choices that follow it from file to file."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray


def text_keys(texts: Iterable[str]) -> list[str]:
    """A 128-bit hash of each text, as hex. Ledgers are keyed by it, so it can never change."""
    return [blake2b(text.encode("utf-8", "replace"), digest_size=16).hexdigest() for text in texts]


def short_keys(keys: Iterable[str]) -> NDArray[np.uint64]:
    """The first 64 bits of each key."""
    return np.fromiter((int(key[:16], 16) for key in keys), np.uint64)


def draw(keys: Iterable[str], seed: int, purpose: str) -> NDArray[np.float64]:
    """A uniform number in [0, 1) for each key, independent between seeds and purposes."""
    salt = int.from_bytes(blake2b(f"{seed}:{purpose}".encode(), digest_size=8).digest())
    mixed = short_keys(keys) ^ np.uint64(salt)
    # The finaliser of SplitMix64.
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) / 2.0**53
