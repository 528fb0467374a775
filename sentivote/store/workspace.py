"""The folder that holds a ledger, its snapshots, and the reviews of runs not yet finished."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from sentivote.errors import InputError
from sentivote.files import DRAFT_PREFIX, damaged, remove
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot

REPLACED_PREFIX = ".replaced-"
_FIRST_LABEL = "Run 'sentivote label FILE' first, or pass --workspace."


@dataclass(frozen=True)
class Workspace:
    path: Path

    @property
    def ledger_path(self) -> Path:
        return self.path / "ledger.sqlite"

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Workspace":
        """A snapshot named by its folder may belong to another workspace than the current one."""
        return cls(snapshot.path.resolve().parent.parent)

    def exists(self) -> bool:
        return self.ledger_path.is_file()

    def require(self) -> None:
        if not self.exists():
            raise InputError(f"There is no workspace at {self.path}. {_FIRST_LABEL}")

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """The ledger, for reading or a short write; an empty one in memory if there is no workspace yet."""
        with closing(self._open_ledger() if self.exists() else Ledger(Path(":memory:"))) as ledger:
            yield ledger

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        """The ledger, with every other run kept out. Makes the workspace if need be."""
        self._create()
        try:
            lock = FileLock(self.path / "ledger.lock").acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another sentivote run is using the workspace {self.path}. Wait for it to end, "
                "or pass another --workspace."
            ) from None
        with lock, closing(self._open_ledger()) as ledger:
            ledger.verify()
            self._tidy_after_a_kill()
            yield ledger

    def _open_ledger(self) -> Ledger:
        # SQLite would take an emptied file for a new one, and every vote would be bought again.
        if self.exists() and not self.ledger_path.stat().st_size and self.snapshot_paths():
            raise damaged("ledger", self.ledger_path, "it is empty")
        return Ledger(self.ledger_path)

    def _tidy_after_a_kill(self) -> None:
        for replaced in self.path.glob(f"snapshots/{REPLACED_PREFIX}*"):
            snapshot = replaced.with_name(replaced.name.removeprefix(REPLACED_PREFIX))
            if not snapshot.exists():
                replaced.rename(snapshot)
            remove(replaced)
        for folder in ("snapshots", "unfinished"):
            for draft in (self.path / folder).glob(f"{DRAFT_PREFIX}*"):
                remove(draft)

    def _create(self) -> None:
        if self.path.is_dir() and any(self.path.iterdir()):
            return
        if self.path.is_file():
            raise InputError(f"The workspace {self.path} is a file. Pass a folder as --workspace.")
        self.path.mkdir(parents=True, exist_ok=True)
        # Customers' reviews should not reach a repository by accident.
        (self.path / ".gitignore").write_text("*\n")

    def staged_reviews(self, run: int) -> Path:
        return self.path / "unfinished" / f"run-{run}.parquet"

    def read_staged(self, run: int, columns: list[str] | None = None) -> pd.DataFrame:
        path = self.staged_reviews(run)
        try:
            return pd.read_parquet(path, columns=columns)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Run {run}'s copy of its reviews, {path}, is damaged or missing. Remove what is left "
                "of it and run 'sentivote label' on its files again; no vote is lost."
            ) from error

    def all_staged_reviews(self) -> list[Path]:
        return sorted(self.path.glob("unfinished/run-*.parquet"))

    def snapshot_paths(self) -> list[Path]:
        """Oldest first."""
        found = [path for path in (self.path / "snapshots").glob("*") if path.name.isdecimal()]
        return sorted(found, key=lambda path: int(path.name))

    def next_snapshot_path(self) -> Path:
        last = max((int(path.name) for path in self.snapshot_paths()), default=0)
        return self.path / "snapshots" / f"{last + 1:04d}"

    def snapshot(self, name: str | Path | None = None) -> Snapshot:
        """A snapshot by its number or its folder; the latest if none is named."""
        paths = self.snapshot_paths()
        if name is None:
            if not paths:
                raise InputError(f"The workspace {self.path} has no snapshot. {_FIRST_LABEL}")
            return Snapshot.open(paths[-1])
        numbered = [path for path in paths if str(name).isdecimal() and int(path.name) == int(str(name))]
        return Snapshot.open(numbered[0] if numbered else Path(name))

    def previous(self, snapshot: Snapshot) -> Snapshot | None:
        """The snapshot published just before this one, if it belongs to this workspace."""
        paths = [path.resolve() for path in self.snapshot_paths()]
        position = paths.index(snapshot.path.resolve()) if snapshot.path.resolve() in paths else 0
        return Snapshot.open(paths[position - 1]) if position else None
