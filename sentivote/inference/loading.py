"""Gets a model ready to run: converted once for a machine, and loaded once for a process."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Protocol

from filelock import FileLock

from sentivote.errors import InputError
from sentivote.files import (
    DRAFT_PREFIX,
    file_checksums,
    published,
    read_manifest,
    remove,
    verify_files,
    write_manifest,
)
from sentivote.inference.checkpoint import Checkpoint
from sentivote.inference.onnx_engine import OnnxEngine
from sentivote.inference.processor import cache_folder, has_gpu, weight_limit
from sentivote.inference.task import VERSION, Outputs, Task
from sentivote.inference.tokens import Tokenizer, Tokens

_KIND, _TOKENIZER = "conversion", "tokenizer.json"
_loading = Lock()


class Engine(Protocol):
    def run(self, inputs: Sequence[Tokens]) -> Outputs: ...


@dataclass(frozen=True)
class Loaded:
    tokenizer: Tokenizer
    engine: Engine
    precision: str


def load(checkpoint: Checkpoint, identity: str, task: Task, full_precision: bool) -> Loaded:
    """Safe to call from several threads and processes at once."""
    with _loading:
        return _load(checkpoint, identity, task, full_precision)


@lru_cache(maxsize=16)
def _load(checkpoint: Checkpoint, identity: str, task: Task, full_precision: bool) -> Loaded:
    if has_gpu():
        from sentivote.inference.torch_engine import on_gpu

        tokenizer = Tokenizer.of(checkpoint)
        engine = on_gpu(checkpoint, tokenizer, task, full_precision)
        return Loaded(tokenizer, engine, "cuda-float16" if engine.half else "cuda-float32")

    try:
        return _converted(checkpoint, identity, task, full_precision)
    except OSError as error:
        raise InputError(
            f"The converted model cannot be kept in {cache_folder()} ({error}). "
            "Set SENTIVOTE_CACHE to a writable folder with a few gigabytes free."
        ) from error


def _converted(checkpoint: Checkpoint, identity: str, task: Task, full_precision: bool) -> Loaded:
    key = hashlib.sha256(repr((VERSION, identity, task, full_precision, weight_limit())).encode())
    folder = cache_folder() / key.hexdigest()[:24]
    with suppress(Exception):  # not there yet, or damaged; the libraries' errors share no narrower class
        return _open(folder, checkpoint, task)
    with FileLock(folder.with_suffix(".lock")):
        with suppress(Exception):  # another process may have made it while this one waited
            return _open(folder, checkpoint, task)
        _convert(folder, checkpoint, task, full_precision)
        return _open(folder, checkpoint, task)


def _open(folder: Path, checkpoint: Checkpoint, task: Task) -> Loaded:
    manifest = read_manifest(folder, _KIND, VERSION)
    # Damaged weights still load, and their wrong votes would be stored for good.
    verify_files(_KIND, folder, manifest["files"])
    tokenizer = Tokenizer.read(folder / _TOKENIZER, manifest["limit"], manifest["uses_types"])
    if precision := manifest["precision"]:
        return Loaded(tokenizer, OnnxEngine(folder / f"{precision}.onnx"), precision)

    from sentivote.inference.torch_engine import TorchEngine

    return Loaded(tokenizer, TorchEngine(checkpoint, task), "pytorch-float32")


def _convert(folder: Path, checkpoint: Checkpoint, task: Task, full_precision: bool) -> None:
    from sentivote.inference.conversion import convert

    for leftover in [folder, *folder.parent.glob(f"{DRAFT_PREFIX}*-{folder.name}")]:
        remove(leftover)
    tokenizer = Tokenizer.of(checkpoint)
    with published(folder) as draft:
        draft.mkdir()
        tokenizer.backend.save(str(draft / _TOKENIZER), pretty=False)
        manifest = {
            "model": checkpoint.name,
            "precision": convert(checkpoint, tokenizer, task, full_precision, draft),
            "limit": tokenizer.limit,
            "uses_types": tokenizer.uses_types,
        }
        write_manifest(draft, _KIND, VERSION, manifest | {"files": file_checksums(draft)})
