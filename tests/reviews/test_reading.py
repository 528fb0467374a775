import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest

from sentivote.errors import InputError
from sentivote.identity import identities
from sentivote.reviews import iter_reviews, read_gold, read_reviews, review_files, write_table
from sentivote.settings import Settings
from tests.reviews.helpers import read, rows, saved

LONG = "The handle came away from the body while it was full of boiling water."


def counted(*contents):
    paths = [saved(content, f"{number}.csv") for number, content in enumerate(contents)]
    return read_reviews(paths, Settings()).table["counted"].tolist()


def test_one_id_twice_and_one_text_with_two_ratings():
    reviews = read("id,text,rating\n1,Good,5\n1,Bad,1\n2,Wow,1\n3,Wow,5\n")
    assert rows(reviews) == [("1", "Good", 5), ("1", "Bad", 1), ("2", "Wow", 1), ("3", "Wow", 5)]
    assert reviews.table["key"].nunique() == 3


def test_a_review_under_several_variants_counts_once_but_common_words_count_each_time():
    assert counted(f"text,size\n{LONG},S\n{LONG},M\nGood,S\nGood,S\n") == [True, False, True, True]


def test_overlapping_exports_count_once():
    assert counted("id,text\na,Good\nb,Bad\n", "id,text\nb,Bad\nc,Bad\n") == [True, True, False, True]
    first, second = "date,text\nMay,Good\n", "date,text\nMay,Good\nMay,Good\nJune,Good\n"
    assert counted(first, second) == [True, False, True, True]


def test_the_newest_edit_wins_by_date_or_else_by_position():
    assert counted("id,text\na,Good\nb,Fine\n", "id,text\na,Broke\n") == [False, True, True]
    assert counted("id,date,text\na,2026-06-01,Broke\n", "id,date,text\na,2026-05-01,Good\n") == [True, False]


def test_exports_that_each_number_from_one_hold_no_edits():
    assert all(counted("id,text\n1,Good\n2,Bad\n3,Fine\n", "id,text\n1,Loud\n2,Soft\n3,Slow\n"))


def test_each_file_has_its_own_columns_and_scale():
    first, second = saved("text,stars,shop\nGood,5,A\n"), saved('[{"review": "Bad", "score": 10}]', "b.json")
    reviews = read_reviews([first, second, saved("text\n", "c.csv")], Settings())
    assert rows(reviews) == [("1", "Good", 5), ("2", "Bad", 10)]
    assert reviews.table["stars"].tolist() == [5, 5]
    assert reviews.others["shop"].tolist() == ["A", ""]
    assert reviews.notes == ["b.json: Read from the columns 'review', 'score', with ratings of 1-10."]
    assert reviews.files[0] == {
        "path": "reviews.csv",
        "sha256": hashlib.sha256(first.read_bytes()).hexdigest(),
        "rows": 1,
        "ids": "none",
    }


def test_a_folder_means_its_review_files():
    skipped = [
        ".hidden.csv",
        "~$b.xlsx",
        ".draft-1-a.csv",
        "notes.txt",
        "work/x.csv",
        "model/manifest.json",
        "gold.csv",
    ]
    for name in ["b.csv", "2026/a.csv", *skipped]:
        saved("text\nFine\n", f"in/{name}")
    saved("", "in/unfinished.csv")
    labels = pd.DataFrame(
        [["Fine", "positive", 0, 0, 1]], columns=["text", "label", "p_negative", "p_neutral", "p_positive"]
    )
    write_table(labels, "in/labels.parquet")
    write_table(
        pd.DataFrame([["", "Fine", "v1"]], columns=["your label", "review", "reference"]), "in/sheet.xlsx"
    )
    settings = Settings(workspace="in/work", gold="in/gold.csv")
    assert review_files(Path("in"), settings) == [Path("in/2026/a.csv"), Path("in/b.csv")]
    assert len(read_reviews("in", settings).table) == 2
    Path("none").mkdir()
    with pytest.raises(InputError, match="holds no review files"):
        read_reviews("none", settings)


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "json", "jsonl", "parquet", "xlsx"])
def test_chunks_add_up_to_the_whole(sample_reviews, suffix):
    write_table(pd.read_csv(sample_reviews).drop(columns="id"), f"a.{suffix}")
    settings = Settings(scale="1-5")
    whole, chunks = read_reviews(f"a.{suffix}", settings), list(iter_reviews(f"a.{suffix}", settings, 100))
    assert len(chunks) == 4
    assert pd.concat([chunk.table for chunk in chunks], ignore_index=True).equals(whole.table)
    assert pd.concat([chunk.others for chunk in chunks], ignore_index=True).equals(whole.others)


def test_chunks_keep_their_columns_when_keys_come_and_go():
    records = [{"text": "Good", "rating": 0, "shop": "A"}, {"extra": 1}]
    first, second = iter_reviews(saved("\n".join(map(json.dumps, records)), "a.jsonl"), Settings(), 1)
    assert rows(second) == [("2", "", 0)]
    assert list(second.others) == list(first.others) == ["shop"]


def test_the_sample_files_are_distinct_and_all_labelled(sample_reviews):
    table = read_reviews([sample_reviews, sample_reviews.with_name("sample_heldout.csv")], Settings()).table
    assert table["key"].is_unique
    assert read_gold(sample_reviews.with_name("sample_gold.csv")).match(identities(table)).min() >= 0
