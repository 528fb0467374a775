import csv
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sentivote.errors import InputError
from sentivote.reviews import check_cells, check_output, read_reviews, read_table, table_writer, write_table
from sentivote.settings import Settings
from tests.reviews.helpers import saved

SUFFIXES = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "csv.gz"]
RISKY = ['=HYPERLINK("x")', "+1 from me", "-ve", "@shop", "\t=1", "'=quoted", "<script>", "<r>&</r>", "{=1}"]
PIECES = st.sampled_from([*"'\"=-+@,;\t\r\n \\\x00\x0b\xa0\ufeff\u2028é👍a1", "e\u0301", "_x000D_"])
# Control characters are in PIECES. Inside garbled text they can hide the damage from a first mending.
ANY_TEXT = st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=12)
TEXTS = st.lists(st.one_of(ANY_TEXT, st.lists(PIECES, max_size=6).map("".join)), min_size=1, max_size=5)


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=15)
@given(texts=TEXTS)
@example(texts=[*RISKY, "None", "007", "1.50", ""])
def test_a_review_has_one_text_and_key_in_every_format(suffix, texts):
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    expected = read_reviews(frame, Settings()).table
    for written in (frame, expected[["id", "text"]]):
        write_table(written, f"a.{suffix}")
        table = read_reviews(f"a.{suffix}", Settings()).table
        assert table[["id", "text", "key"]].equals(expected[["id", "text", "key"]])


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers():
    frame = pd.DataFrame({"text": RISKY, "=sum": pd.Categorical(RISKY), "change": "-1.5", "score": -2})
    write_table(frame, "a.csv")
    with Path("a.csv").open(newline="", encoding="utf-8") as file:
        lines = list(csv.reader(file))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for line in lines for cell in line[:2])
    assert lines[1][2:] == ["-1.5", "-2"]
    assert read_table("a.csv")["=sum"].tolist() == RISKY


def test_every_text_in_a_sheet_is_a_string():
    write_table(pd.DataFrame({"text": RISKY, "p": [0.5] + [None] * (len(RISKY) - 1)}), "a.xlsx")
    sheet = openpyxl.load_workbook("a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(text, "s") for text in RISKY]
    assert (sheet["B2"].value, sheet["B3"].value) == (0.5, None)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_chunks_make_one_table(suffix):
    frame = pd.DataFrame({"text": ["Good", "Bad"], "note": [None, "late"], "p": [None, 0.25]})
    with table_writer(f"new/a.{suffix}") as write:
        write(frame[:1])
        write(frame[1:])
    assert read_table(f"new/a.{suffix}").to_numpy().tolist() == [["Good", "", ""], ["Bad", "late", "0.25"]]


def test_a_failed_write_leaves_the_old_file():
    path = saved("old", "a.xlsx")
    with pytest.raises(InputError, match="longer than an Excel cell"):
        write_table(pd.DataFrame({"text": ["word " * 50_000]}), path)
    assert list(Path().iterdir()) == [path]
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.doc", "choose a format"),
        ("in.csv/a.csv", "not a folder"),
        ("link.csv", "an input"),
        ("new/../in.csv", "an input"),
        ("d.csv", "is a folder"),
    ],
)
def test_bad_outputs(name, cause):
    Path("link.csv").symlink_to(saved("text\n", "in.csv"))
    Path("d.csv").mkdir()
    with pytest.raises(InputError, match=cause):
        check_output(name, [pd.DataFrame(), None, "in.csv"])


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx"])
def test_dates_and_periods_are_written_as_text(suffix):
    frame = pd.DataFrame(
        {"day": pd.to_datetime(["2026-05-01"]), "month": [pd.Period("2026-05")], "new": True}
    )
    write_table(frame, f"a.{suffix}")
    assert read_table(f"a.{suffix}").to_numpy().tolist() == [["2026-05-01", "2026-05", "True"]]


def test_a_sheet_keeps_long_integers_whole():
    frame = pd.DataFrame({"order": [2**63 - 1, 7], "tweet": pd.array([None, -(10**18) - 1]), "p": 0.5})
    write_table(frame, "a.xlsx")
    assert list(openpyxl.load_workbook("a.xlsx").active.values)[1:] == [
        ("9223372036854775807", None, 0.5),
        (7, "-1000000000000000001", 0.5),
    ]


def test_what_a_sheet_cannot_hold_is_refused_beforehand():
    emoji = pd.DataFrame({"text": ["Fine", "😡" * 20_000]})
    check_cells("a.csv", [emoji])
    check_cells("a.xlsx", [pd.DataFrame({"text": ["好" * 32_767]})])
    with pytest.raises(InputError, match="Row 2 has a text longer"):
        check_cells("a.xlsx", [emoji])
    with pytest.raises(InputError, match="1,048,575 rows"):
        check_cells("a.xlsx", [pd.DataFrame({"n": range(2**20)})])


STOPPED_WRITER = """
import os, resource, signal, pandas as pd
from sentivote.errors import SentivoteError
from sentivote.reviews import table_writer

rows = pd.DataFrame({"text": [os.urandom(50).hex() for _ in range(500)]})
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
for name in ("a.xlsx", "a.csv", "a.parquet"):
    try:
        with table_writer(name) as write:
            write(rows)
    except SentivoteError as error:
        print(error, flush=True)
with table_writer("a.xlsx") as write:
    write(rows[:9])
    os.kill(os.getpid(), signal.SIGTERM)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size, and SIGTERM")
def test_a_full_disk_or_sigterm_leaves_no_rows_behind(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-c", STOPPED_WRITER], env=environment, capture_output=True)
    assert (ended.returncode, ended.stderr) == (143, b"")
    assert ended.stdout.count(b"could not be written") == 3
    assert not list(tmp_path.iterdir())
