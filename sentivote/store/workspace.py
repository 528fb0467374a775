"""The folder that holds a ledger, its snapshots, and the reviews of runs not yet finished."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sentivote.errors import InputError
from sentivote.files import DRAFT_PREFIX, LEDGER, locked, remove
from sentivote.store.database import FORMAT_VERSION
from sentivote.store.ledger import Ledger
from sentivote.store.migration import fill_in_format_2
from sentivote.store.runs import open_runs
from sentivote.store.snapshot import ROWS_FILE, Snapshot

REPLACED_PREFIX = ".replaced-"
_SMALLEST_DATABASE = 512  # bytes
_FIRST_LABEL = "Run 'sentivote label FILE' first, or pass --workspace."


@dataclass(frozen=True)
class Workspace:
    path: Path

    @property
    def ledger_path(self) -> Path:
        return self.path / LEDGER

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Workspace":
        """A snapshot named by its folder may belong to another workspace than the current one."""
        return cls(snapshot.path.resolve().parent.parent)

    def exists(self) -> bool:
        return self.ledger_path.is_file() or self._holds_reviews()

    def _holds_reviews(self) -> bool:
        return any(self.path.glob(f"snapshots/[0-9]*/{ROWS_FILE}")) or bool(self._all_staged_reviews())

    def require(self) -> None:
        if not self.exists():
            raise InputError(f"There is no workspace at {self.path}. {_FIRST_LABEL}")

    @contextmanager
    def ledger(self, optional: bool = False) -> Iterator[Ledger]:
        """The ledger, for reading or a short write; an empty one in memory if there is no workspace yet.

        A lost ledger is refused unless it is `optional`, as beside snapshots that were copied elsewhere.
        """
        stored = self.ledger_path.is_file() if optional else self.exists()
        with self._opened() if stored else Ledger.empty() as ledger:
            yield ledger

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        """The ledger, with every other run kept out. Makes the workspace if need be."""
        self._create()
        lock = locked(
            self.path / "ledger.lock",
            f"Another sentivote run is using the workspace {self.path}. Wait for it to end, "
            "or pass another --workspace.",
        )
        with lock, self._opened() as ledger:
            ledger.verify()
            self._tidy_after_a_kill()
            self.drop_spare_reviews(ledger)
            yield ledger

    @contextmanager
    def _opened(self) -> Iterator[Ledger]:
        path = self.ledger_path
        # SQLite would take a missing or emptied file for a new one.
        if self._holds_reviews() and not (path.is_file() and path.stat().st_size >= _SMALLEST_DATABASE):
            raise self._ledger_lost()
        with closing(Ledger(path)) as ledger:
            version = ledger.version()
            if not version and self._holds_reviews():
                raise self._ledger_lost()
            if version < FORMAT_VERSION:
                with ledger.upgrading() as found:
                    if found == 1:
                        fill_in_format_2(ledger, list(self.readable_snapshots()), self.staged_reviews)
            yield ledger

    def _ledger_lost(self) -> InputError:
        return InputError(
            f"The ledger at {self.ledger_path} is missing or damaged, though the workspace holds reviews. "
            "Without it, votes would be bought again and forgotten reviews would return. Restore it from a "
            "backup, or start afresh with another --workspace and repeat there what you forgot here."
        )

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

    def drop_spare_reviews(self, ledger: Ledger) -> None:
        """Only open runs keep a copy of their reviews."""
        needed = {self.staged_reviews(run.id) for run in open_runs(ledger)}
        for path in set(self._all_staged_reviews()) - needed:
            path.unlink()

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

    def _all_staged_reviews(self) -> list[Path]:
        return sorted(self.path.glob("unfinished/run-*.parquet"))

    def snapshot_paths(self) -> list[Path]:
        """Oldest first."""
        found = [path for path in (self.path / "snapshots").glob("*") if path.name.isdecimal()]
        return sorted(found, key=lambda path: int(path.name))

    def readable_snapshots(self) -> Iterator[Snapshot]:
        for path in self.snapshot_paths():
            with suppress(InputError):
                yield Snapshot.open(path)

    def in_sequence(self, up_to: int = sys.maxsize) -> list[Path]:
        """The snapshots in the order of their `label` commands: a retry of January stays before February."""
        paths = self.snapshot_paths()
        sequences = {path: int(path.name) for path in paths}
        sequences |= dict.fromkeys(paths[-1:], sys.maxsize)  # if damaged, it is not passed over in silence
        sequences |= {
            one.path: one.manifest.get("sequence", int(one.name)) for one in self.readable_snapshots()
        }
        return sorted((path for path in paths if sequences[path] <= up_to), key=sequences.__getitem__)

    def next_snapshot_path(self) -> Path:
        last = max((int(path.name) for path in self.snapshot_paths()), default=0)
        return self.path / "snapshots" / f"{last + 1:04d}"

    def snapshot(self, name: str | Path | None = None) -> Snapshot:
        """A snapshot by its number or its folder; the latest if none is named."""
        paths = self.snapshot_paths()
        if name is None:
            if not paths:
                raise InputError(f"The workspace {self.path} has no snapshot. {_FIRST_LABEL}")
            return Snapshot.open(self.in_sequence()[-1])
        numbered = [path for path in paths if str(name).isdecimal() and int(path.name) == int(str(name))]
        return Snapshot.open(numbered[0] if numbered else Path(name))

    def previous(self, snapshot: Snapshot) -> Snapshot | None:
        """The snapshot that comes just before this one, if it belongs to this workspace."""
        paths = [path.resolve() for path in self.in_sequence()]
        position = paths.index(snapshot.path.resolve()) if snapshot.path.resolve() in paths else 0
        return Snapshot.open(paths[position - 1]) if position else None
