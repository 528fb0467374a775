"""Keeps the transformers' outputs on disk, so that benchmarks put each text through each model once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from sentivote.inference import Model
from sentivote.keys import text_keys

_TEXTS_IN_A_FILE = 200


def cache_name(model: Model) -> str:
    return text_keys([repr((model.identity, model.task, model.full_precision))])[0]


def store(folder: Path, keys: list[str], outputs: np.ndarray) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / f"{text_keys([''.join(keys)])[0]}.npz", keys=keys, outputs=outputs)


@contextmanager
def cached_models(folder: Path) -> Iterator[None]:
    """Within the block, models load only for texts that the cache lacks. No timing holds there."""
    run, load = Model.run, Model.load

    @cache
    def outputs_of(name: str) -> dict[str, np.ndarray]:
        parts = map(np.load, (folder / name).glob("*.npz"))
        return {
            key: row
            for part in parts
            for key, row in zip(part["keys"].tolist(), part["outputs"], strict=True)
        }

    def cached_run(model: Model, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        known, keys = outputs_of(cache_name(model)), text_keys(texts)
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        order = sorted(new, key=lambda key: len(new[key]))
        for start in range(0, len(order), _TEXTS_IN_A_FILE):
            some = order[start : start + _TEXTS_IN_A_FILE]
            with patch.object(Model, "load", load):
                outputs = run(model, [new[key] for key in some])[0]
            store(folder / cache_name(model), some, outputs)
            known.update(zip(some, outputs, strict=True))
        return np.array([known[key] for key in keys], np.float32), np.zeros(len(keys), bool)

    with patch.object(Model, "run", cached_run), patch.object(Model, "load", lambda model: None):
        yield
