"""A ledger of format 1 gains what format 2 records."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote.engine.snapshots import settings_of
from sentivote.keys import text_keys
from sentivote.store import migration
from sentivote.store.workspace import Workspace
from tests.cloud import emulated
from tests.released.test_0_1_0 import stored  # noqa: F401
from tests.scripted import Killed, label, planted

WORKSPACE = Workspace(Path(".sentivote"))


def execute(script):
    with closing(sqlite3.connect(WORKSPACE.ledger_path)) as connection:
        connection.executescript(script)
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.usefixtures("stored")
def test_a_migration_that_is_killed_changes_nothing(monkeypatch):
    def killed(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(migration, "_note_languages", killed)
        sentivote.status()
    assert execute("") == 1
    sentivote.status()
    assert execute("") == 2


@pytest.mark.usefixtures("stored")
def test_its_votes_are_bought_again_only_in_another_language(monkeypatch):
    rows = pd.read_parquet(".sentivote/snapshots/0001/labels.parquet")
    english = rows[(rows["_language"] == "en") & rows["vote_emulated-amazon"].notna()][
        ["text"]
    ].drop_duplicates()
    with emulated(monkeypatch):
        asked = [
            sentivote.quote(english, labelers="amazon", language=code)["texts"][0] for code in ("en", "de")
        ]
    assert asked == [0, len(english)]


@pytest.mark.usefixtures("stored")
def test_its_pending_run_is_not_sent_to_the_real_service():
    with pytest.raises(sentivote.InputError, match="elsewhere"):
        sentivote.retry(budget=0)


def test_its_erasures_bar_edits_and_no_row_numbers(scripted):
    """The ledger is put back to what release 0.1.0 left after forgetting the ids 7 and 103."""
    counted, own = planted(40).assign(id=range(1, 41)), planted(5, seed=1).assign(id=range(101, 106))
    label([counted, own], "free:a")
    sentivote.forget(pd.DataFrame({"id": [7, 103]}))
    barred = text_keys(["7\0" + text_keys([counted["text"][6]])[0], "103\0"])
    execute(
        """
        DROP TABLE forgotten_ids; DROP TABLE erasures; DROP TABLE vectors; PRAGMA user_version = 1;
        CREATE TABLE old AS SELECT id, started, state, request, snapshot, failures FROM runs;
        DROP TABLE runs; DROP TABLE answers;
        CREATE TABLE runs (id INTEGER PRIMARY KEY, started, state, request, snapshot, failures);
        INSERT INTO runs SELECT * FROM old;
        CREATE TABLE answers (labeler, key, answer, scores, note, PRIMARY KEY (labeler, key));
        """
        + "".join(f"INSERT INTO forgotten VALUES ('{digest}');" for digest in barred)
    )
    edited = [
        one.assign(text=one["text"].mask(one["id"].isin([7, 103]), "Awful now")) for one in (counted, own)
    ]
    labels = label([*edited, planted(150, seed=2).drop(columns="id")], "free:a")
    assert labels.index[labels["status"] == "no_text"].tolist() == [6, 42]


@pytest.mark.usefixtures("stored")
def test_a_changed_byte_in_its_manifest_gives_no_traceback():
    path = Path(".sentivote/snapshots/0003/manifest.json")
    whole, refused = path.read_bytes(), 0
    letters = [place for place, byte in enumerate(whole) if chr(byte).isalpha()]
    for place in random.Random(0).sample(letters, 60):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        try:
            snapshot = WORKSPACE.snapshot("3")
            assert settings_of(snapshot.manifest) and len(snapshot.evidence()) == len(snapshot.identities())
        except sentivote.InputError:
            refused += 1
    assert refused
