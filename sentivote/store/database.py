"""The ledger's SQLite file: its schema, its version, and transactions that threads can share."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from sentivote.errors import SentivoteError
from sentivote.files import damaged, too_new

FORMAT_VERSION = 2
_OLDEST_SQLITE = (3, 24)  # for upserts
_APPLICATION_ID = int.from_bytes(b"SVOT")
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

_FORMAT_1 = f"""
CREATE TABLE labelers (
    id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    remote INTEGER NOT NULL, simulated INTEGER NOT NULL);
CREATE TABLE answers (
    labeler INTEGER NOT NULL, key TEXT NOT NULL, answer INTEGER NOT NULL, scores BLOB, note TEXT,
    PRIMARY KEY (labeler, key)) WITHOUT ROWID;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, started TEXT NOT NULL, state TEXT NOT NULL,
    request TEXT NOT NULL, snapshot TEXT, failures TEXT NOT NULL DEFAULT '[]');
CREATE TABLE spending (
    run INTEGER NOT NULL, labeler INTEGER NOT NULL, month TEXT NOT NULL,
    units INTEGER NOT NULL, nanodollars INTEGER NOT NULL, PRIMARY KEY (run, labeler, month));
CREATE TABLE corrections (key TEXT PRIMARY KEY, label INTEGER NOT NULL, made TEXT NOT NULL);
CREATE TABLE samples (
    population TEXT NOT NULL, seed INTEGER NOT NULL, key TEXT NOT NULL, PRIMARY KEY (population, seed, key));
CREATE TABLE forgotten (digest TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE models (path TEXT PRIMARY KEY, snapshot TEXT, made TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION_ID}
"""
_FORMAT_2 = """
ALTER TABLE answers ADD COLUMN language TEXT;
ALTER TABLE answers ADD COLUMN language_given INTEGER;
ALTER TABLE answers ADD COLUMN refusal_settings TEXT;
ALTER TABLE runs ADD COLUMN checksum INTEGER;
CREATE TABLE vectors (
    labeler INTEGER NOT NULL, key TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (labeler, key));
CREATE TABLE forgotten_ids (
    digest TEXT NOT NULL, counter INTEGER NOT NULL, neighbours TEXT NOT NULL,
    PRIMARY KEY (digest, neighbours));
CREATE TABLE erasures (
    digest TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (digest, kind, name))
"""
# Each format's changes to the one before.
_FORMATS = (_FORMAT_1, _FORMAT_2)


class Database:
    """One connection. `version` refuses a file that is damaged, foreign or too new, before any write."""

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise SentivoteError(
                f"This Python has SQLite {sqlite3.sqlite_version}. Use one that has 3.24 or later."
            )
        self.path = path
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)

    @classmethod
    def empty(cls) -> "closing[Self]":
        """In memory."""
        database = cls(Path(":memory:"))
        with database.upgrading():
            return closing(database)

    def version(self) -> int:
        """Its format; 0 if it is empty."""
        ((application, version, tables),) = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
        if tables and application != _APPLICATION_ID:
            raise damaged("ledger", self.path, "it is some other program's database")
        if version > FORMAT_VERSION:
            raise too_new("ledger", self.path, version, FORMAT_VERSION)
        # In WAL mode NORMAL survives a killed process without a disk flush for each paid request.
        self.rows("PRAGMA synchronous = NORMAL")
        self.rows("PRAGMA cache_size = -32000")
        return int(version)

    @contextmanager
    def upgrading(self) -> Iterator[int]:
        """Bring the tables to today's format, in one commit with the block. Yields the format found."""
        self.verify()
        self.rows("PRAGMA journal_mode = WAL")
        with self.transaction():
            ((found,),) = self.rows("PRAGMA user_version")  # another process may have come first
            script = ";".join([*_FORMATS[found:], f"PRAGMA user_version = {FORMAT_VERSION}"])
            for statement in script.split(";"):
                self.rows(statement)
            yield found

    def verify(self) -> None:
        """Read every page, so that a run never writes into a damaged file."""
        (verdict,) = self.rows("PRAGMA quick_check(1)")[0]
        if verdict != "ok":
            raise damaged("ledger", self.path, verdict.splitlines()[-1])

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES:
                    raise damaged("ledger", self.path, error) from error
                if str(error).startswith("Could not decode"):
                    raise damaged("ledger", self.path, "some of its text cannot be read") from None
                if not isinstance(error, sqlite3.OperationalError):
                    raise
                raise SentivoteError(
                    f"The ledger at {self.path} could not be used ({error}). What it holds is safe. "
                    "Check the disk's free space and permissions, then run the command again."
                ) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One begun inside another joins it."""
        with self.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        with self.connection() as connection:
            return connection.execute(query, parameters).fetchall()

    def write(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run the statement for each row, in one commit."""
        with self.transaction() as connection:
            connection.executemany(statement, rows)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
