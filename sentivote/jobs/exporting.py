"""Write a model as ONNX, for scoring without sentivote."""

from pathlib import Path
from typing import Any

from sentivote.files import published
from sentivote.jobs.training import check_new_folder
from sentivote.trainers import load_model
from sentivote.trainers.export import write_export


def export(folder: Path, out: Path) -> dict[str, Any]:
    """Returns the summary. Nothing is left at `out` unless the export agrees with the model."""
    check_new_folder(out)
    model = load_model(folder, full_precision=True)
    with published(out.resolve()) as draft:
        draft.mkdir()
        check = write_export(model, draft)
    files = [{"file": path.name, "bytes": path.stat().st_size} for path in sorted(out.iterdir())]
    return {"model": str(folder), "student": model.student.name, "out": str(out), "files": files, **check}
