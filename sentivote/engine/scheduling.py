"""What a schedule fixes when it is made, and what each of its runs checks."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sentivote.consensus.labels import new_consensus
from sentivote.engine.inputs import check_out, make_panel
from sentivote.errors import InputError
from sentivote.files import MANIFEST, locked
from sentivote.keys import text_keys
from sentivote.reviews import Layout, read_reviews, review_files
from sentivote.reviews.layout import NONE
from sentivote.reviews.ratings import Scale
from sentivote.reviews.writing import check_writable
from sentivote.settings import Settings
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace
from sentivote.trainers import make_student

_ANY_RATING = "0-1000"
_MOST_OFF_SCALE = 0.05
_RATINGS_TO_SHOW_A_SCALE = 30


@dataclass(frozen=True)
class Schedule:
    """A request that has passed its checks. Its paths are absolute, and its settings name every column."""

    path: Path
    settings: Settings
    out: Path | None
    retrain: Path | None

    @classmethod
    def checked(cls, path: Path, settings: Settings, out: Path | None, retrain: Path | None) -> Self:
        new_consensus(settings)
        panel = make_panel(settings)
        paid = [spec for spec, one in panel.items() if one.usd_per_unit]
        if paid and settings.monthly_budget is None:
            raise InputError(
                f"A schedule with a paid labeler ({paid[0]}) needs a cap. Pass --monthly-budget USD."
            )
        if retrain:
            _refuse_simulated([one.voter.name for one in panel.values() if one.simulated])
            check_writable(retrain / "next" / MANIFEST)
            make_student(settings.student, settings.options).check_ready()
        files = files_at(path, settings)
        if out:
            check_out(out, settings, [*files, settings.gold])
        layout = read_reviews(files[0], settings).layout if files else _layout_given(path, settings)
        fixed = _fixed(settings, layout)
        check_layout(files, fixed)
        for labeler in panel.values():
            labeler.check_ready()
        return cls(path.absolute(), fixed, out and out.absolute(), retrain and retrain.absolute())

    @property
    def name(self) -> str:
        """The same for the same reviews and workspace, so that scheduling again replaces the deployment."""
        (key,) = text_keys([f"{self.path}\0{self.settings.workspace}"])
        return f"{_plain(self.path.name)}-{key[:8]}"

    def parameters(self) -> dict[str, Any]:
        """For the scheduled flow. They reach Prefect's server, and hold no review and no key."""
        return {
            "path": str(self.path),
            "settings": self.settings.model_dump(mode="json"),
            "out": str(self.out) if self.out else None,
            "retrain": str(self.retrain) if self.retrain else None,
        }

    def served_once(self) -> AbstractContextManager[object]:
        workspace = Workspace(self.settings.workspace)
        if not workspace.exists():
            with workspace.writing():
                pass
        taken = f"Another process already serves a schedule for {self.path}. Stop it first."
        return locked(workspace.path / f"schedule-{self.name}.lock", taken)


def files_at(path: Path, settings: Settings) -> list[Path]:
    return review_files(path, settings) if path.is_dir() else [path]


def check_layout(files: list[Path], settings: Settings) -> None:
    """Raise InputError for a file that lacks the fixed columns, or whose ratings are on another scale."""
    # Read on the fixed scale, ratings beyond it would merely be dropped.
    on_any_scale = settings.model_copy(update={"scale": settings.scale and _ANY_RATING})
    for file in files:
        table = read_reviews(file, on_any_scale).table
        ratings = table["rating"][table["rating"] > 0].to_numpy()
        if not (settings.scale and len(ratings)):
            continue
        scale = Scale.parse(settings.scale)
        shrunk = len(ratings) >= _RATINGS_TO_SHOW_A_SCALE and ratings.max() <= 5 < scale.high
        if shrunk or (~scale.holds(ratings)).mean() > _MOST_OFF_SCALE:
            raise InputError(
                f"{file}: its ratings run from {ratings.min():g} to {ratings.max():g}, but the schedule's "
                f"scale is {scale}. Nothing was sent. Move the file, or give it a schedule of its own."
            )


def new_model_folder(retrain: Path, snapshot: Snapshot, settings: Settings) -> Path | None:
    """Where to save the student of this snapshot, or None if one was trained on the very same rows."""
    _refuse_simulated(snapshot.manifest["summary"]["simulated"])
    name = f"{_plain(settings.student)}-{snapshot.manifest['sha256'][:8]}"
    return None if any(retrain.glob(f"[0-9]*-{name}")) else retrain / f"{snapshot.name}-{name}"


def _refuse_simulated(labelers: list[str]) -> None:
    if labelers:
        raise InputError(
            f"A schedule never trains on made-up votes ({', '.join(labelers)}). Leave out --retrain, "
            "or change --labelers."
        )


def _layout_given(path: Path, settings: Settings) -> Layout:
    if not (settings.text and settings.rating):
        raise InputError(
            f"The folder {path} holds no review file to take the columns from. Add one, or pass --text and "
            "--rating."
        )
    rating = None if settings.rating.lower() == NONE else settings.rating
    return Layout(settings.text, rating, settings.id, settings.scale and str(Scale.parse(settings.scale)))


def _fixed(settings: Settings, layout: Layout) -> Settings:
    if layout.rating and not layout.scale:
        raise InputError(f"No rating in '{layout.rating}' shows the scale yet. Pass it, as in --scale 1-5.")
    return settings.model_copy(
        update={
            "text": layout.text,
            "rating": layout.rating or NONE,
            "id": layout.id or NONE,
            "scale": layout.scale if layout.rating else None,
            "workspace": settings.workspace.absolute(),
            "gold": settings.gold and settings.gold.absolute(),
        }
    )


def _plain(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:40] or "reviews"
