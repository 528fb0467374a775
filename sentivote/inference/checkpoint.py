"""A model's files, in a folder or on the hub. The hub is asked only for what is not in its local cache."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from sentivote.errors import InputError
from sentivote.files import checksum

_CONFIG, _CARD = "config.json", "README.md"
_WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]
_TOKENIZER_FILES = ["*token*.json", "vocab.*", "merges.txt", "*.model", "*.codes"]


@dataclass(frozen=True)
class Checkpoint:
    """One exact version of a model. It names no cache path, so it means the same on every machine."""

    name: str
    commit: str | None  # None for a folder

    @classmethod
    def find(cls, model: str | Path, revision: str | None = None) -> Self:
        """The model in a folder or on the hub, of which only the configuration and card are fetched."""
        folder = Path(model).expanduser()
        if (folder / _CONFIG).is_file():
            return cls(str(folder.resolve()), None)
        if isinstance(model, Path) or folder.is_absolute() or model.startswith("."):
            raise InputError(f"There is no model in the folder {model}: it has no {_CONFIG}. Check the path.")
        return cls(model, _snapshot(model, revision).name)

    @property
    def folder(self) -> Path:
        return Path(self.name) if self.commit is None else _snapshot(self.name, self.commit)

    @property
    def identity(self) -> str:
        """Changes when the model does, and not when its folder is moved."""
        if self.commit is not None:
            return f"{self.name}@{self.commit}"
        patterns = [_CONFIG, *_WEIGHT_FILES, *_TOKENIZER_FILES]
        files = sorted({file for pattern in patterns for file in self.folder.glob(pattern)})
        digests = [_digest(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files]
        return hashlib.sha256(b"".join(digests)).hexdigest()[:32]

    def class_names(self) -> list[str]:
        """What the model calls its outputs, in their order."""
        names = self._config().get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}  # as transformers assumes
        return [str(names.get(str(output))) for output in range(len(names))]

    def relative_size(self) -> float:
        """Its work for a token, where that of BERT-base is one."""
        config = self._config()
        layers = config.get("num_hidden_layers") or config.get("n_layers") or 12
        width = config.get("hidden_size") or config.get("dim") or config.get("d_model") or 768
        return float(layers / 12 * (width / 768) ** 2)

    def card_languages(self) -> frozenset[str] | None:
        """The ISO 639-1 codes on the model card; None if it is not at hand, has none or says multilingual."""
        import yaml
        from huggingface_hub import metadata_load

        try:
            listed = (metadata_load(self.folder / _CARD) or {}).get("language") or []
        except (OSError, ValueError, yaml.YAMLError):
            return None
        # YAML reads Norwegian's "no" as false.
        names = [
            "no" if name is False else str(name)
            for name in (listed if isinstance(listed, list) else [listed])
        ]
        codes = frozenset(name[:2].lower() for name in names if re.fullmatch(r"\w\w([-_].*)?", name))
        return None if "multilingual" in names else codes or None

    def download(self) -> Path:
        """The folder, with the tokenizer and weights in it."""
        if self.commit is not None:
            has_tokenizer = any(any(self.folder.glob(pattern)) for pattern in _TOKENIZER_FILES)
            if not (has_tokenizer and self._has_weights()):
                self._fetch([*_TOKENIZER_FILES, "*.index.json"])
            for weights in _WEIGHT_FILES:  # the second only for a model that lacks the first
                if not self._has_weights():
                    self._fetch([weights])
        return self.folder

    def load(self, auto_class: str, **settings: Any) -> Any:
        """`transformers.<auto_class>.from_pretrained`, quietly, and running no code that came with it."""
        import transformers

        folder = self.download()
        try:
            with quiet_transformers():
                return getattr(transformers, auto_class).from_pretrained(
                    folder, trust_remote_code=False, local_files_only=True, **settings
                )
        except Exception as error:  # each file format fails in its own way
            if "trust_remote_code" in str(error):
                raise self._unusable("it needs code of its own, which sentivote never runs") from error
            raise self._unusable(_first_line(error)) from error

    def _has_weights(self) -> bool:
        for pattern in _WEIGHT_FILES:
            files = list(self.folder.glob(pattern))
            shards = re.search(r"-of-(\d+)", files[0].name) if files else None
            if len(files) >= (int(shards[1]) if shards else 1):
                return True
        return False

    def _fetch(self, patterns: list[str]) -> None:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars

        with _reaching_hub(self.name), nullcontext() if sys.stderr.isatty() else disable_progress_bars():
            snapshot_download(self.name, revision=self.commit, allow_patterns=patterns, ignore_patterns="*/*")

    def _config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / _CONFIG).read_bytes()))
        except (ValueError, TypeError) as error:
            raise self._unusable(f"its {_CONFIG} cannot be read") from error

    def _unusable(self, reason: str) -> InputError:
        return InputError(f"The model {self.name} cannot be used: {reason}. Mend it or choose another.")


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hold back the progress bars and loading reports of transformers."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _reaching_hub(name):
        config = try_to_load_from_cache(name, _CONFIG, revision=revision)
        if not isinstance(config, str):
            config = hf_hub_download(name, _CONFIG, revision=revision)
            with suppress(OSError):  # a card is optional
                hf_hub_download(name, _CARD, revision=Path(config).parent.name)
    return Path(config).parent


@contextmanager
def _reaching_hub(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        raise InputError(
            f"The model '{name}' is not a folder, and could not be fetched from the Hugging Face hub "
            f"({_first_line(error)}). Check the name and the connection, or give a folder that holds it."
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


@cache
def _digest(file: Path, modified: int, size: int) -> bytes:
    """A file's hash; the other arguments tell the cache when it has changed."""
    return bytes.fromhex(checksum(file))
