"""A model in a form that can travel to a worker with no shared disk, which then opens it once."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Self

from sentivote.files import MANIFEST
from sentivote.trainers.model import Model, load_model

_opening = Lock()
_opened: dict[tuple[str, bool], tuple[Model, TemporaryDirectory[str]]] = {}


@dataclass(frozen=True)
class Parcel:
    digest: str
    full_precision: bool
    files: dict[str, bytes]

    @classmethod
    def of(cls, folder: Path, model: Model, full_precision: bool) -> Self:
        files = {name: (folder / name).read_bytes() for name in (MANIFEST, *model.manifest["files"])}
        return cls(model.digest, full_precision, files)

    def label_only(self) -> Self:
        return replace(self, files={})

    def opened(self) -> Model | None:
        """The model, or None if this process has not opened it and the parcel holds no files."""
        key = (self.digest, self.full_precision)
        with _opening:
            if key not in _opened and self.files:
                folder = TemporaryDirectory(prefix="sentivote-model-")
                for name, content in self.files.items():
                    Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(folder.name, name).write_bytes(content)
                _opened[key] = load_model(folder.name, self.full_precision), folder
            return _opened[key][0] if key in _opened else None
