"""The ledger: every answer ever given, keyed by labeler and text, and people's corrections."""

import json
import struct
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote.identity import earlier_keys
from sentivote.sentiment import Codes
from sentivote.store.database import Database
from sentivote.votes import ABSTAINED, FAILED, NOT_ASKED, Abstention, Answer, Ballots, Failure, Vote, Voter

CUT = "cut to the labeler's limit"
INTERRUPTED = Failure("the run was stopped")
_ROWS_A_READ = 200_000


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class AskedAs(NamedTuple):
    """What a service's answer may have depended on, beside its text. None where it is not known."""

    language: str | None = None
    language_given: bool | None = None  # by --language, and not detected
    refusal_settings: str | None = None


UNRECORDED = AskedAs()


class Ledger(Database):
    def labeler_id(self, fingerprint: str) -> int | None:
        found = self.rows("SELECT id FROM labelers WHERE fingerprint = ?", fingerprint)
        return found[0][0] if found else None

    def register(self, fingerprint: str, name: str, remote: bool, simulated: bool) -> int:
        """The id that this labeler's answers are filed under."""
        self.rows(
            "INSERT INTO labelers (fingerprint, name, remote, simulated) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (fingerprint) DO UPDATE SET name = excluded.name",
            *(fingerprint, name, remote, simulated),
        )
        return int(self.labeler_id(fingerprint) or 0)

    def record(self, labeler: int, answers: Iterable[tuple[str, Answer, AskedAs]]) -> None:
        """Commit answers by text key. A failure replaces no answer, nor does an answer asked for alike."""
        answers = list(answers)
        votes = ((key, answer) for key, answer, _ in answers if isinstance(answer, Vote))
        vectors = ((labeler, key, vote.vector) for key, vote in votes if vote.vector)
        with self.transaction() as connection:
            connection.executemany(
                "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (labeler, key) DO UPDATE "
                "SET (answer, scores, note, language, language_given, refusal_settings) = "
                f"(?3, ?4, ?5, ?6, ?7, ?8) WHERE answer = {FAILED} "
                f"OR ?3 != {FAILED} AND (answer = {ABSTAINED} OR language IS NOT ?6)",
                ((labeler, key, *_stored(answer), *asked_as) for key, answer, asked_as in answers),
            )
            connection.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", vectors)

    def note_sending(self, labeler: int, keys: Iterable[str]) -> None:
        """Before texts leave the machine, so that `forget` can name the service even after a kill."""
        self.record(labeler, ((key, INTERRUPTED, UNRECORDED) for key in keys))

    def filed_under(self, labeler: int | None, keys: pd.Index, former_keys: pd.Series) -> pd.Index:
        """`keys`, with a former key (indexed by today's) wherever only that has the labeler's vote."""
        if former_keys.empty:
            return keys
        voted = [
            key for (key,) in self.rows("SELECT key FROM answers WHERE labeler = ? AND answer >= 0", labeler)
        ]
        former = former_keys[
            former_keys.isin(voted) & ~former_keys.index.isin(voted) & ~former_keys.isin(keys)
        ]
        former = former[~former.index.duplicated()].drop_duplicates()
        return pd.Index(keys.to_series().map(former).astype("str").fillna(keys.to_series()), dtype=keys.dtype)

    def asked_as(self, labeler: int | None, keys: pd.Index) -> pd.DataFrame:
        """The `AskedAs` of the labeler's answer for each key."""
        stored = self.rows(
            f"SELECT key, {', '.join(AskedAs._fields)} FROM answers WHERE labeler = ?", labeler
        )
        return pd.DataFrame(stored, columns=["key", *AskedAs._fields]).set_index("key").reindex(keys)

    def ballots(self, labeler: int | None, voter: Voter, keys: pd.Index) -> tuple[Ballots, np.ndarray]:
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
                voted = (ballots.labels[rows] >= 0) & table[:, 2].astype(bool)  # a vote may lack scores
                scores = np.frombuffer(b"".join(table[voted, 2]), "<f8")
                ballots.scores[rows[voted]] = scores.reshape(voted.sum(), len(voter.score_names))
                codes, distinct_notes = pd.factorize(table[:, 3])
                notes[rows] = np.array([*distinct_notes, None], object)[codes]
        return ballots, notes

    def vectors(self, fingerprints: Iterable[str], keys: pd.Series) -> NDArray[np.int8] | None:
        """A sentence vector for each key, from the first of these labelers to have any; zeros if missing."""
        rows, distinct = pd.factorize(keys)
        query = "SELECT vector FROM vectors WHERE labeler = ? AND key = ?"
        for labeler in map(self.labeler_id, fingerprints):
            if widths := self.rows("SELECT length(vector) FROM vectors WHERE labeler = ? LIMIT 1", labeler):
                zeros = (bytes(widths[0][0]),)
                with self.connection() as connection:
                    found = b"".join(
                        (connection.execute(query, (labeler, key)).fetchone() or zeros)[0]
                        for key in distinct.tolist()
                    )
                return np.frombuffer(found, np.int8).reshape(len(distinct), widths[0][0])[rows]
        return None

    def labels_of(self, keys: Sequence[str]) -> dict[str, Codes]:
        """The stored answers for a few texts, by the name of each labeler that voted on any of them."""
        newest = dict(self.rows("SELECT name, id FROM labelers ORDER BY id"))
        query = (
            f"SELECT coalesce(answer, {NOT_ASKED}) FROM json_each(?) AS wanted "
            "LEFT JOIN answers ON labeler = ? AND answers.key = wanted.value ORDER BY wanted.key"
        )
        wanted = json.dumps(list(keys))
        labels = {
            name: np.array(self.rows(query, wanted, labeler), np.int8).ravel()
            for name, labeler in newest.items()
        }
        return {name: codes for name, codes in labels.items() if (codes >= 0).any()}

    def correct(self, keys: Iterable[str], labels: Iterable[int]) -> None:
        """Store a person's labels, by text key."""
        rows = ((key, int(label), now()) for key, label in zip(keys, labels, strict=True))
        self.write("REPLACE INTO corrections VALUES (?, ?, ?)", rows)

    def corrections(self) -> pd.Series:
        """Label codes, indexed by text key."""
        stored = dict(self.rows("SELECT key, label FROM corrections"))
        return pd.Series(list(stored.values()), pd.Index(list(stored), dtype="str"), np.int8)

    def with_corrections(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A snapshot's or a run's rows, with the corrections in their `_gold` column."""
        corrections = self.corrections()
        if corrections.empty:
            return rows
        former = earlier_keys(rows).map(corrections).dropna().groupby(level=0).first()
        labels = rows["_key"].map(corrections).fillna(former).fillna(rows["_gold"])
        return rows.assign(_gold=labels.astype(np.int8))

    def note_sample(self, rows: Iterable[tuple[str, int, str]]) -> None:
        """Mark corrections as drawn at random, each by its population, seed and key."""
        self.write("REPLACE INTO samples VALUES (?, ?, ?)", rows)

    def sample(self, population: str) -> list[tuple[int, str]]:
        """The seed and key of each correction drawn at random from these reviews."""
        return self.rows("SELECT seed, key FROM samples WHERE population = ?", population)

    def note_model(self, folder: Path, snapshot: str | None) -> None:
        """Remember where a model was saved, so that `forget` can name it."""
        self.rows("REPLACE INTO models VALUES (?, ?, ?)", str(folder.resolve()), snapshot, now())

    def models(self) -> list[tuple[str, str | None]]:
        """Each model's folder and the snapshot that it was trained on."""
        return self.rows("SELECT path, snapshot FROM models")


def _stored(answer: Answer) -> tuple[int, bytes | None, str | None]:
    if isinstance(answer, Vote):
        scores = struct.pack(f"<{len(answer.scores)}d", *answer.scores)
        return int(answer.label), scores, CUT if answer.cut else None
    return ABSTAINED if isinstance(answer, Abstention) else FAILED, None, answer.reason
