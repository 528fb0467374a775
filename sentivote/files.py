"""Files and folders that appear whole or not at all, and manifests that carry a version."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from sentivote.errors import InputError, SentivoteError

MANIFEST = "manifest.json"
LEDGER = "ledger.sqlite"
DRAFT_PREFIX = ".draft-"

Stored = TypeVar("Stored")


@contextmanager
def published(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it becomes `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex[:8]}-{target.name}")
    try:
        yield draft
        draft.replace(target)
    finally:
        remove(draft)


@contextmanager
def saved(target: Path) -> Iterator[Path]:
    """As `published`, for models: their libraries each report a full disk as an error of their own."""
    try:
        with published(target) as draft:
            yield draft
    except SentivoteError:
        raise
    except Exception as error:
        raise SentivoteError(
            f"{target} could not be written ({error.__context__ or error}). Check the disk's free space, "
            "then run the same command again."
        ) from error


def locked(lock_file: Path, if_taken: str) -> AbstractContextManager[object]:
    """Keep other processes out of a `with` block. If one is in it, raise InputError and do not wait."""
    try:
        return FileLock(lock_file).acquire(timeout=0)
    except Timeout:
        raise InputError(if_taken) from None


def remove(path: Path) -> None:
    """Delete a file or folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in files}


def verify_files(kind: str, folder: Path, checksums: Mapping[str, str]) -> None:
    for file, expected in checksums.items():
        path, inside = folder / file, not Path(file).is_absolute() and ".." not in Path(file).parts
        if not (inside and path.is_file() and checksum(path) == expected):
            raise damaged(kind, folder, f"{file} is missing or does not match its checksum")


def is_stored(path: Path) -> bool:
    """Whether writing this resolved path would harm a workspace, a snapshot or a model."""
    for place in (path, *path.parents):
        if place.name in (LEDGER, "snapshots", "unfinished") and place.with_name(LEDGER).is_file():
            return True
    manifest = path.with_name(MANIFEST)
    if not (path.exists() and manifest.is_file()):
        return False
    described = manifest.read_text(encoding="utf-8", errors="replace")
    return '"sentivote-' in described and (
        path.name in (MANIFEST, "labels.parquet") or f'"{path.name}"' in described
    )


def write_manifest(folder: Path, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Describe the `kind` of thing ("snapshot", "model") that `folder` holds."""
    manifest = {**content, "format": f"sentivote-{kind}", "format_version": version}
    manifest["checksum"] = _manifest_checksum(json.loads(json.dumps(manifest)))
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, allow_nan=False), encoding="utf-8")


def read_manifest(folder: Path, kind: str, version: int) -> dict[str, Any]:
    """Read a manifest of this `kind` whose format is `version` or older."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a sentivote {kind}: it has no {MANIFEST}. Check the path.")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        found_kind, found_version = manifest["format"], int(manifest["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(kind, folder, f"{MANIFEST} cannot be read") from error
    if found_version > version and found_kind == f"sentivote-{kind}":
        raise too_new(kind, folder, found_version, version)
    # Manifests of release 0.1.0 have no checksum.
    if "checksum" in manifest and manifest["checksum"] != _manifest_checksum(manifest):
        raise damaged(kind, folder, f"{MANIFEST} does not match its checksum")
    if found_kind != f"sentivote-{kind}":
        raise InputError(f"{folder} holds a {found_kind}, not a {kind}. Check the path.")
    return {key: value for key, value in manifest.items() if key != "checksum"}


def _manifest_checksum(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


_adapter: Any = cache(TypeAdapter)


def of_shape(shape: type[Stored], content: object, kind: str, path: Path) -> Stored:
    """Stored JSON as the TypedDict that describes it, or else the error that names it as damaged."""
    try:
        _adapter(shape).validate_python(content, strict=True)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise damaged(kind, path, f"its '{place}' is missing or unreadable") from None
    return cast(Stored, content)


def damaged(kind: str, path: Path, cause: object) -> InputError:
    return InputError(
        f"The {kind} at {path} is damaged ({cause}). It was left untouched; restore it from a backup."
    )


def too_new(kind: str, path: Path, found: int, known: int) -> InputError:
    return InputError(
        f"The {kind} at {path} comes from a newer version of sentivote (format {found}; this one reads up "
        f"to {known}). It was left untouched; upgrade sentivote to open it."
    )
