"""What a model's manifest holds. The keys are explained in the manual."""

from pathlib import Path

from pydantic import JsonValue
from typing_extensions import TypedDict

from sentivote.files import MANIFEST, damaged, of_shape, read_manifest
from sentivote.metrics import FoldMetrics, Metrics
from sentivote.sentiment import LABELS, UNKNOWN_LANGUAGE
from sentivote.trainers.base import History
from sentivote.trainers.calibration import Calibration

FORMAT_VERSION = 1
SEEN_FILE = "seen.npy"
# A few texts in a language teach nothing, and are often the detector's mistakes.
_LEAST_SHARE, _ENOUGH_TEXTS = 0.05, 500


class Provenance(TypedDict):
    """Where the training labels came from. `source` has `sha256`, and `snapshot` or `file`."""

    source: dict[str, str]
    teachers: list[str]
    simulated: list[str]
    consensus: str | None
    rows: int
    rows_left_out: int
    labels: dict[str, int]
    languages: dict[str, int]


class Description(Provenance):
    sentivote: str
    created: str
    student: str
    options: dict[str, JsonValue]
    seed: int
    classes: list[str]
    calibration: Calibration
    texts: int
    history: History
    seconds: float
    validation: Metrics | None
    folds: FoldMetrics | None


class Manifest(Description):
    files: dict[str, str]


def read_model_manifest(folder: Path) -> Manifest:
    manifest = of_shape(Manifest, read_manifest(folder, "model", FORMAT_VERSION), "model", folder)
    # Release 0.1.0 gave its manifests no checksum, so they are held to what training can have written.
    classes, calibration = manifest["classes"], manifest["calibration"]
    if not (
        classes == [label for label in LABELS if label in classes]
        and set(manifest["labels"]) <= set(classes)
        and len(calibration["bias"]) == len(classes)
        and calibration["scale"] > 0
        and SEEN_FILE in manifest["files"]
    ):
        raise damaged("model", folder, f"the classes, calibration or files in {MANIFEST} were altered")
    return manifest


def source_name(provenance: Provenance) -> str:
    source = provenance["source"]
    return source.get("file") or f"snapshot {source.get('snapshot')}"


def taught_languages(provenance: Provenance) -> list[str]:
    counts = {code: texts for code, texts in provenance["languages"].items() if code != UNKNOWN_LANGUAGE}
    least = min(_LEAST_SHARE * sum(counts.values()), _ENOUGH_TEXTS)
    return [code for code, texts in counts.items() if texts >= least]
