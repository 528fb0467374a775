"""Whatever a file holds, it is read or refused with a message; and what a program wrote is read back."""

import csv
import gzip
import io
import json
import os
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentivote.errors import InputError
from sentivote.reviews import iter_reviews, read_gold, read_reviews, read_table, read_votes
from sentivote.reviews.cells import review_text
from sentivote.settings import Settings
from tests.reviews.helpers import saved
from tests.reviews.test_formats import VARIANTS

fuzzed = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 25)))

NAMES = ["text", "id", "rating", "gold", "label", "labeler", "confidence", "pros", "cons", "reviews", "x", ""]
CELLS = [
    *NAMES,
    *[
        "1",
        "5",
        "0",
        "4,5",
        "-1",
        "1e99",
        "nan",
        "4/5",
        "0/0",
        "★★",
        "yes",
        "no",
        "pos",
        "Total",
        "2026-05-01",
    ],
    *[
        "Very good indeed.",
        "[A notice in brackets] Bad. Very",
        "好吃好吃。",
        "Ã©",
        "\U0010fe41",
        "=1",
        "'",
        " ",
    ],
]
PUNCTUATION = [*',,,;\t|\n\n\n\r""\\\0\ufeff{}[]', "sep=;"]
LINES = st.lists(st.sampled_from(CELLS + PUNCTUATION), max_size=40).map("".join)
GRIDS = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(st.sampled_from(CELLS), min_size=width, max_size=width), max_size=8)
)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from([*CELLS, "\ud83d"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*NAMES, "columns", "data"]), inner, max_size=3)
    ),
    max_leaves=12,
)


def read_every_way(content, name):
    path = saved(content, name)
    for read in (read_gold, read_votes, lambda path: list(iter_reviews(path, Settings(), 3))):
        with suppress(InputError):
            read(path)
    with suppress(InputError):
        table = read_reviews(path, Settings()).table
        assert table["stars"].dropna().between(1, 5).all()
        assert table.drop(columns=["rating", "stars"]).notna().all(axis=None)


def as_csv(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


@fuzzed
@given(content=LINES | GRIDS.map(as_csv), encoding=st.sampled_from(["utf-8", "utf-16", "cp1252", "gbk"]))
def test_any_text(content, encoding):
    read_every_way(content.encode(encoding, "ignore"), "a.csv")


@fuzzed
@given(documents=st.lists(DOCUMENTS, min_size=1, max_size=3))
def test_any_json(documents):
    read_every_way("\n".join(map(json.dumps, documents)), "a.json")


@pytest.mark.parametrize("name", ["clean.csv", "packed.zip", "packed.csv.gz", "plain.parquet", "titled.xlsx"])
@fuzzed
@given(changes=st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=2)), min_size=1, max_size=3))
def test_damaged_files(name, changes):
    content = bytearray(VARIANTS[name].encode() if name == "clean.csv" else VARIANTS[name])
    for place, replacement in changes:
        start = int(place * len(content))
        content[start : start + max(1, len(replacement))] = replacement
    read_every_way(bytes(content), name)


@fuzzed
@given(
    texts=st.lists(st.lists(st.sampled_from([*'ab é,;\t|"\n', "5"]), max_size=9).map("".join), min_size=1),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(texts, separator, quoting):
    rows = [["id", "text", "rating"], *([f"r{number}", text, 4] for number, text in enumerate(texts))]
    path = saved(gzip.compress(as_csv(rows, delimiter=separator, quoting=quoting).encode()), "a.csv.gz")
    assert review_text(read_table(path)["text"]).tolist() == review_text(pd.Series(texts)).tolist()
