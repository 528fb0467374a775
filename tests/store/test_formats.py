"""What is stored comes back whole, and what is damaged or too new is refused untouched."""

import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentivote
from sentivote import InputError, SentivoteError
from sentivote.engine.budget import RunBudget
from sentivote.store.ledger import AskedAs, Ledger
from sentivote.store.spending import spent_by_run
from sentivote.store.workspace import Workspace
from sentivote.votes import ABSTAINED, NOT_ASKED, Abstention, Failure, Vote, Voter
from tests.scripted import label, planted, retry

WORKSPACE = Workspace(Path(".sentivote"))
VOTER = Voter("a", "a", "polarity", ("score", "magnitude"))
KEYS = pd.Index(["k1", "k2", "k3"])


def in_memory():
    return Ledger.empty()


def record(ledger, labeler, answers):
    ledger.record(labeler, [(key, answer, AskedAs()) for key, answer in answers])


@given(st.tuples(st.floats(allow_nan=False), st.floats(allow_nan=False)))
def test_scores_come_back_exactly(scores):
    with in_memory() as ledger:
        record(ledger, 1, [("k2", Vote(2, scores)), ("k3", Abstention("why")), ("other", Vote(0, scores))])
        ballots, notes = ledger.ballots(1, VOTER, KEYS)
    assert ballots.labels.tolist() == [NOT_ASKED, 2, ABSTAINED]
    assert tuple(ballots.scores[1]) == scores
    assert notes.tolist() == [None, None, "why"]


def test_only_a_failure_is_ever_replaced():
    with in_memory() as ledger:
        for answer in (Failure("503"), Vote(0, (-1.0, 1.0)), Failure("503"), Vote(2, (1.0, 1.0))):
            record(ledger, 1, [("k1", answer)])
        assert ledger.ballots(1, VOTER, KEYS)[0].labels[0] == 0


def test_a_few_texts_labels_are_looked_up_by_labeler_name():
    with in_memory() as ledger:
        record(ledger, ledger.register("a:1", "a", False, False), [("k1", Vote(0)), ("k3", Vote(2))])
        record(ledger, ledger.register("b:1", "b", False, False), [("other", Vote(0))])
        found = ledger.labels_of(["k3", "k2", "k1", "k3"])
    assert {name: codes.tolist() for name, codes in found.items()} == {"a": [2, NOT_ASKED, 0, 2]}


def test_threads_cannot_reserve_past_the_cap():
    with in_memory() as ledger, ThreadPoolExecutor(8) as pool:
        budget = RunBudget(ledger, run=1, usd=0.1)
        tickets = list(pool.map(lambda number: budget.reserve(number % 4, 1, 0.001), range(400)))
        assert sum(ticket is not None for ticket in tickets) == 100
        assert spent_by_run(ledger, 1) == 0.1


def test_a_full_disk_is_a_clear_error_and_loses_no_committed_vote():
    with WORKSPACE.writing() as ledger:
        record(ledger, 1, [("k1", Vote(2, (1.0, 1.0)))])
        ledger.rows("PRAGMA max_page_count = 1")
        with pytest.raises(SentivoteError, match="free space"):
            record(ledger, 1, [(f"key {number}", Vote(2, (1.0, 1.0))) for number in range(5000)])
    with WORKSPACE.writing() as ledger:
        assert ledger.rows("SELECT key FROM answers") == [("k1",)]


def execute(statement):
    with closing(sqlite3.connect(WORKSPACE.ledger_path)) as connection, connection:
        connection.execute(statement)


def overwrite(start, end):
    data = bytearray(WORKSPACE.ledger_path.read_bytes())
    data[start:end] = b"x" * (end - start)
    WORKSPACE.ledger_path.write_bytes(data)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda: overwrite(0, 100), "damaged"),
        (lambda: overwrite(3 * 4096, 4 * 4096), "damaged"),
        (lambda: WORKSPACE.ledger_path.write_bytes(WORKSPACE.ledger_path.read_bytes()[:9000]), "damaged"),
        (lambda: WORKSPACE.ledger_path.write_bytes(b""), "damaged"),
        (lambda: WORKSPACE.ledger_path.write_bytes(b"S"), "Restore it from a backup"),
        (lambda: execute("UPDATE runs SET request = replace(request, 'learned', 'learnex')"), "damaged"),
        (lambda: execute("UPDATE runs SET request = substr(request, 2)"), "damaged"),
        (lambda: execute("UPDATE runs SET request = CAST(x'ff' AS TEXT)"), "damaged"),
        (lambda: execute("UPDATE runs SET state = 'completf'"), "damaged"),
        (lambda: execute("PRAGMA application_id = 7"), "other program"),
        (lambda: execute("PRAGMA user_version = 99"), "newer version"),
    ],
    ids=[
        "header",
        "page",
        "cut short",
        "emptied",
        "one byte",
        "a value",
        "JSON",
        "UTF-8",
        "state",
        "foreign",
        "newer",
    ],
)
def test_a_harmed_ledger_is_refused_and_left_untouched(scripted, harm, message):
    label(planted(20))
    harm()
    before = WORKSPACE.ledger_path.read_bytes()
    with pytest.raises(InputError, match=message):
        label(planted(20))
    assert WORKSPACE.ledger_path.read_bytes() == before


@pytest.mark.parametrize(
    ("file", "harm", "message"),
    [
        ("labels.parquet", lambda data: data[:-50], "damaged"),
        ("manifest.json", lambda data: data[:50], "damaged"),
        (
            "manifest.json",
            lambda data: json.dumps(json.loads(data) | {"format_version": 9}).encode(),
            "newer",
        ),
    ],
)
def test_a_harmed_snapshot_is_refused_and_stops_no_new_run(scripted, file, harm, message):
    label(planted(20))
    path = WORKSPACE.snapshot().path / file
    path.write_bytes(harmed := harm(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        WORKSPACE.snapshot().evidence()
    assert label(planted(20)).attrs["summary"]["snapshot"].endswith("0002")
    assert path.read_bytes() == harmed


@pytest.mark.parametrize("verb", [sentivote.status, lambda: label(planted(20)), retry])
def test_a_deleted_ledger_is_not_taken_for_a_new_one(scripted, verb):
    label(planted(20))
    WORKSPACE.ledger_path.unlink()
    with pytest.raises(InputError, match="bought again"):
        verb()
    assert not WORKSPACE.ledger_path.exists()


def test_any_changed_byte_of_a_manifest_is_noticed_or_harmless(scripted):
    label(planted(20))
    snapshot = WORKSPACE.snapshot()
    path = snapshot.path / "manifest.json"
    whole = path.read_bytes()
    for place in random.Random(0).sample(range(len(whole)), 150):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with suppress(InputError):
            assert WORKSPACE.snapshot().manifest.items() >= snapshot.manifest.items()


def test_a_sqlite_that_is_too_old_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(SentivoteError, match=r"3\.24 or later"):
        sentivote.status()
