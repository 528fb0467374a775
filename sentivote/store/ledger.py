"""The ledger: every answer ever given, keyed by labeler and text, and people's corrections."""

import struct
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.store.database import Database
from sentivote.votes import ABSTAINED, FAILED, Abstention, Answer, Ballots, Vote, Voter

CUT = "cut to the labeler's limit"
_ROWS_A_READ = 200_000


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Ledger(Database):
    def labeler_id(self, fingerprint: str) -> int | None:
        found = self.rows("SELECT id FROM labelers WHERE fingerprint = ?", fingerprint)
        return found[0][0] if found else None

    def enrol(self, fingerprint: str, name: str, remote: bool, simulated: bool) -> int:
        """The id that this labeler's answers are filed under."""
        return int(
            self.rows(
                "INSERT INTO labelers (fingerprint, name, remote, simulated) VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET name = excluded.name RETURNING id",
                *(fingerprint, name, remote, simulated),
            )[0][0]
        )

    def record(self, labeler: int, answers: Iterable[tuple[str, Answer]]) -> None:
        """Commit answers by text key. Only a failure is ever replaced."""
        with self.transaction() as connection:
            connection.executemany(
                "INSERT INTO answers VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                f"answer = excluded.answer, scores = excluded.scores, note = excluded.note WHERE answer = {FAILED}",
                ((labeler, key, *_stored(answer)) for key, answer in answers),
            )

    def ballots(self, labeler: int | None, voter: Voter, keys: pd.Index) -> tuple[Ballots, pd.Categorical]:
        """What the labeler has answered for these distinct keys, and the note on each answer."""
        ballots = Ballots.blank(voter, len(keys))
        notes = np.full(len(keys), None, object)
        with self.connection() as connection:
            cursor = connection.execute(
                "SELECT key, answer, scores, note FROM answers WHERE labeler = ?", (labeler,)
            )
            while stored := cursor.fetchmany(_ROWS_A_READ):
                table = np.array(stored, object)
                rows = keys.get_indexer(pd.Index(table[:, 0], dtype=keys.dtype))
                table, rows = table[rows >= 0], rows[rows >= 0]
                ballots.labels[rows] = table[:, 1]
                voted = ballots.labels[rows] >= 0
                scores = np.frombuffer(b"".join(table[voted, 2]), "<f8")
                ballots.scores[rows[voted]] = scores.reshape(voted.sum(), len(voter.score_names))
                codes, distinct_notes = pd.factorize(table[:, 3])
                notes[rows] = np.append(distinct_notes, None)[codes]
        return ballots, pd.Categorical(notes)

    def correct(self, keys: Iterable[str], labels: Iterable[int], random: Iterable[bool]) -> None:
        """Store a person's labels. `random` marks texts drawn at random, which alone can measure error."""
        with self.transaction() as connection:
            connection.executemany(
                "INSERT INTO corrections VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                "label = excluded.label, random = max(random, excluded.random), made = excluded.made",
                (
                    (key, int(label), bool(drawn), now())
                    for key, label, drawn in zip(keys, labels, random, strict=True)
                ),
            )

    def corrections(self) -> pd.DataFrame:
        """`label` (a code) and `random`, indexed by text key."""
        table = pd.DataFrame(
            self.rows("SELECT key, label, random FROM corrections"), columns=["key", "label", "random"]
        )
        return table.astype({"key": "str", "label": np.int8, "random": bool}).set_index("key")

    def note_model(self, folder: Path, snapshot: str | None) -> None:
        """Remember where a model was saved, so that `forget` can name it."""
        self.rows("REPLACE INTO models VALUES (?, ?, ?)", str(folder.resolve()), snapshot, now())

    def models(self) -> list[tuple[str, str | None]]:
        """Each model's folder and the snapshot that it was trained on."""
        return [(path, snapshot) for path, snapshot in self.rows("SELECT path, snapshot FROM models")]


def _stored(answer: Answer) -> tuple[int, bytes | None, str | None]:
    if isinstance(answer, Vote):
        scores = struct.pack(f"<{len(answer.scores)}d", *answer.scores)
        return int(answer.label), scores, CUT if answer.cut else None
    return ABSTAINED if isinstance(answer, Abstention) else FAILED, None, answer.reason
