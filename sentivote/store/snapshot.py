"""A snapshot: one run's rows as Parquet, and a manifest that says how they came about.

Columns, beside those of a labels file (`id` to `vote_<labeler>`) and those named with `--keep`:

- `_key`: the text's hash; `_stars`: the rating on a scale of 1-5; `_language`
- `_counted`: false for a second copy or an older edit of a review
- `_sampled`: the first row of a text and rating drawn at random for every vote; only these measure agreement
- `_row`: its position in the input, from 0
- `_forecast_<label>`: the forecast of the full panel's probabilities, NaN where none was needed
- `_gold`: a person's label code, from `--gold` or a correction
- `_answer_<labeler>`: a label code, ABSTAINED, FAILED or NOT_ASKED; `_score_<labeler>_<n>`: its raw scores
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NotRequired, Self

import numpy as np
import pandas as pd
from pyarrow import parquet
from typing_extensions import TypedDict

from sentivote.files import checksum, damaged, of_shape, published, read_manifest, write_manifest
from sentivote.identity import identities
from sentivote.keys import text_keys
from sentivote.sentiment import LABELS, Status
from sentivote.settings import Settings
from sentivote.summaries import ColumnsRead, InputFile, LabelSummary
from sentivote.votes import Ballots, Evidence, Voter

FORMAT_VERSION = 2  # 1 has `_decided_by` for `decided_by`, and no `language`; it is read as it is
ROWS_FILE = "labels.parquet"
FORECAST_COLUMNS = [f"_forecast_{label}" for label in LABELS]


class PanelEntry(TypedDict):
    spec: str
    fingerprint: str
    voter: dict[str, Any]
    remote: bool
    simulated: bool


class Origin(TypedDict):
    """What a run was asked to do: enough to repeat it."""

    inputs: list[InputFile]
    layout: ColumnsRead
    settings: dict[str, Any]
    sequence: NotRequired[int]  # orders the `label` commands; a retry or an import has that of its reviews


class FittedMethod(TypedDict):
    name: str
    options: dict[str, Any]
    classes: list[int]
    state: dict[str, Any]
    reliabilities: dict[str, float]


class Manifest(Origin):
    labelers: list[PanelEntry]
    consensus: FittedMethod
    summary: LabelSummary
    created: str
    sentivote: str
    sha256: str  # of the rows; set on publishing
    forgotten: NotRequired[int]


@dataclass(frozen=True)
class Snapshot:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        snapshot = cls(
            path, of_shape(Manifest, read_manifest(path, "snapshot", FORMAT_VERSION), "snapshot", path)
        )
        if not snapshot._reads_whole():
            raise damaged("snapshot", path, "its settings or labelers cannot be read")
        return snapshot

    def _reads_whole(self) -> bool:
        """A manifest of release 0.1.0 has no checksum, so its names are held against each other."""
        try:
            Settings.model_validate(self.manifest["settings"] | {"options": {}})
            voters = {voter.name for voter in self.voters}
        except (ValueError, TypeError):
            return False
        summary = self.manifest["summary"]
        agreement = summary["agreement"]
        named = {name for pair in agreement["pairs"] for name in (pair["a"], pair["b"])}
        named |= {one["labeler"] for one in agreement["to_consensus"]} | summary["asked"].keys()
        return named == voters and agreement["shares"].keys() == summary["labels"].keys() == set(LABELS)

    @classmethod
    def publish(cls, path: Path, table: pd.DataFrame, manifest: Manifest) -> Self:
        with published(path) as draft:
            draft.mkdir()
            table.to_parquet(draft / ROWS_FILE, index=False, compression="zstd")
            write_manifest(
                draft, "snapshot", FORMAT_VERSION, {**manifest, "sha256": checksum(draft / ROWS_FILE)}
            )
        return cls.open(path)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def voters(self) -> list[Voter]:
        return [Voter.from_dict(labeler["voter"]) for labeler in self.manifest["labelers"]]

    @property
    def public_columns(self) -> list[str]:
        """Those of a labels file, then those named with `--keep`."""
        kept = self.manifest["settings"]["keep"]
        names = parquet.read_schema(self._checked_rows_file).names
        return [name for name in names if not name.startswith("_") or name in kept]

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.read()

    def read(self, columns: list[str] | None = None) -> pd.DataFrame:
        return pd.read_parquet(self._checked_rows_file, columns=columns)

    @cached_property
    def _checked_rows_file(self) -> Path:
        rows = self.path / ROWS_FILE
        if not rows.is_file() or checksum(rows) != self.manifest["sha256"]:
            raise damaged("snapshot", self.path, f"{ROWS_FILE} is missing or does not match its checksum")
        return rows

    def shortened_keys(self) -> pd.Series:
        """The keys of the texts that lost a site's sentence, indexed by their keys as written."""
        if "_written" not in parquet.read_schema(self._checked_rows_file).names:
            return pd.Series(dtype="str")
        wanted = [("_written", "!=", ""), ("text", "!=", "")]
        rows = pd.read_parquet(self._checked_rows_file, columns=["_key", "_written"], filters=wanted)
        return rows["_key"].set_axis(text_keys(rows["_written"]))

    def identities(self) -> pd.DataFrame:
        return identities_of(self.table, self.manifest)

    def pending_keys(self) -> pd.Series:
        rows = self.read(["_key", "status"])
        return rows["_key"][rows["status"] == Status.PENDING]

    def evidence(self) -> Evidence:
        """The votes, stars, gold and texts of every row."""
        table = self.table
        if not {name for voter in self.voters for name in _score_columns(voter)} <= set(table):
            raise damaged("snapshot", self.path, "its manifest names scores that its rows lack")
        ballots = tuple(
            Ballots(
                voter,
                table[f"_answer_{voter.name}"].to_numpy(np.int8),
                table[_score_columns(voter)].to_numpy(np.float64),
            )
            for voter in self.voters
        )
        return Evidence(
            ballots,
            stars=table["_stars"].to_numpy(np.float64),
            gold=table["_gold"].to_numpy(np.int8),
            texts=table["text"].to_numpy(object),
            classes=tuple(self.manifest["consensus"]["classes"]),
            languages=pd.Categorical(table["_language"]),
        )


def identities_of(table: pd.DataFrame, origin: Origin) -> pd.DataFrame:
    return identities(table, origin["inputs"], origin["layout"]["id"])


def evidence_columns(evidence: Evidence) -> dict[str, np.ndarray]:
    """The columns from which `Snapshot.evidence` restores `evidence`."""
    columns: dict[str, np.ndarray] = {"_stars": evidence.stars, "_gold": evidence.gold}
    for ballots in evidence.ballots:
        columns[f"_answer_{ballots.voter.name}"] = ballots.labels
        columns.update(zip(_score_columns(ballots.voter), ballots.scores.T, strict=True))
    return columns


def _score_columns(voter: Voter) -> list[str]:
    return [f"_score_{voter.name}_{number}" for number in range(len(voter.score_names))]
