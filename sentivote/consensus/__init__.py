"""Consensus methods: votes and stars in, a label out."""

from collections.abc import Mapping
from typing import Any

from sentivote import plugins
from sentivote.consensus.base import Consensus
from sentivote.settings import checked


def make_consensus(
    name: str,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    seed: int = 0,
    max_error: float | None = None,
) -> Consensus:
    """The unfitted method called `name`, with the options given under its name."""
    method: type[Consensus] = plugins.METHODS.load(name)
    return method(checked(method.Settings, (options or {}).get(name, {}), name), seed, max_error)
