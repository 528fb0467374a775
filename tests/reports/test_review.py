"""`review export` and `review import`, on real workspaces and real workbooks."""

import json
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

import sentivote
from sentivote import InputError
from sentivote.api import reviewing
from sentivote.reports.review.writing import DOUBTFUL_TAB, RANDOM_TAB
from sentivote.store.workspace import Workspace
from tests.reports.sheets import edited, fill, tab_rows, truth_of
from tests.scripted import label, planted

pytestmark = pytest.mark.usefixtures("scripted")

SHEET = Path("sheet.xlsx")
WORKSPACE = Workspace(Path(".sentivote"))
AWKWARD = [
    '=HYPERLINK("http://127.0.0.1/","x")',
    "+1 for the lamp",
    "http://127.0.0.1/lamp",
    "007",
    "1e5",
    "TRUE",
    "2024-01-02",
    "None",
    "<r><t>bold</t></r>",
    "Two\nlines,  two spaces\tand a tab",
    "under_x000D_score _x0041_",
    "👍🏽 好吃 لذيذ",
    "Long " * 20_000 + "end",
]


@pytest.fixture
def reviews():
    reviews = planted(300)
    label(reviews)
    sentivote.review_export(SHEET, random=30, doubtful=20)
    return reviews


def corrections():
    with WORKSPACE.ledger() as ledger:
        return ledger.corrections()


def assert_refused(*phrases):
    with pytest.raises(InputError) as refusal:
        sentivote.review_import(SHEET)
    assert all(phrase in str(refusal.value) for phrase in phrases), refusal.value
    assert corrections().empty
    assert len(WORKSPACE.snapshot_paths()) == 1


def test_the_random_tab_is_blind_and_both_tabs_have_a_drop_down(reviews):
    random, doubtful = tab_rows(SHEET, RANDOM_TAB), tab_rows(SHEET, DOUBTFUL_TAB)
    assert (len(random), len(doubtful)) == (30, 20)
    assert list(random[0]) == ["your label", "review", "reference"]
    assert {"our label", "rating"} < set(doubtful[0])
    assert len({row["review"] for row in random + doubtful}) == 50
    assert all(row["your label"] is None for row in random + doubtful)
    for tab, cells in {RANDOM_TAB: "A2:A31", DOUBTFUL_TAB: "A2:A21"}.items():
        (choice,) = load_workbook(SHEET)[tab].data_validations.dataValidation
        assert (choice.formula1, str(choice.sqref)) == ('"negative,neutral,positive"', cells)


def test_the_default_sheet_takes_about_an_hour():
    label(planted(1000))
    summary = sentivote.review_export(SHEET).attrs["summary"]
    assert 55 <= summary["minutes"] <= 60
    assert min(summary["random"], summary["doubtful"]) >= 100


def test_the_sheet_follows_the_seed_and_not_the_order_of_rows():
    def exported(reviews, workspace, **settings):
        label(reviews, workspace=workspace)
        rows = sentivote.review_export(SHEET, random=20, doubtful=0, workspace=workspace, **settings)
        return rows["text"].tolist()

    reviews = planted(200)
    assert exported(reviews, "a") == exported(reviews[::-1], "b") != exported(reviews, "a", seed=1)


def test_doubtful_rows_hold_far_more_errors_than_random_ones():
    reviews = planted(2000)
    labels = label(reviews, options={"free": {"noise": 2.0}}, ask_all=True)
    wrong = (labels["label"] != reviews["truth"]).set_axis(reviews["id"])
    rows = sentivote.review_export(SHEET, random=0, doubtful=100)
    assert wrong[rows["id"]].mean() > 3 * wrong.mean()


def test_corrections_outrank_votes_now_and_in_next_months_file(reviews):
    given = fill(SHEET, lambda text: "neutral")
    corrected = sentivote.review_import(SHEET)
    assert corrected.attrs["summary"]["snapshot"] == "0002"
    next_month = pd.concat([planted(50, seed=1), reviews[::-1].assign(id=lambda rows: "new-" + rows["id"])])
    for labels in (corrected, label(next_month)):
        theirs = labels[labels["text"].isin(given)]
        assert len(theirs) == 50
        assert theirs[["label", "status", "confidence", "fitted"]].drop_duplicates().to_numpy().tolist() == [
            ["neutral", "kept", 1.0, True]
        ]


def test_a_sorted_half_filled_untidy_sheet_is_read_right(reviews):
    expected = {}
    with edited(SHEET) as book:
        for name in (RANDOM_TAB, DOUBTFUL_TAB):
            header, *rows = map(list, book[name].values)
            for number, row in enumerate(rows[::2]):
                expected[row[1]] = truth = truth_of(row[1])
                row[0] = [truth.upper(), f" {truth.title()}\xa0", truth[:3]][number % 3]
            del book[name]
            tab = book.create_sheet(f"My {name}")
            # A title, a blank row, a column of notes, the columns reversed, and the header sorted in.
            for row in [["Checked on Monday"], [], *sorted([header, *rows], key=lambda row: row[1][-3:])]:
                tab.append(["a note", *reversed(row)])
    labels = sentivote.review_import(SHEET)
    assert labels[labels["fitted"]].set_index("text")["label"].to_dict() == expected
    assert (labels.attrs["summary"]["stored"], labels.attrs["summary"]["blank"]) == (25, 25)


def test_awkward_reviews_stay_text_and_come_back():
    label(pd.DataFrame({"text": AWKWARD}))
    sentivote.review_export(SHEET, random=6)
    book = load_workbook(SHEET)
    cells = [cell for name in (RANDOM_TAB, DOUBTFUL_TAB) for cell in book[name]["B"][1:]]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert set(AWKWARD[:10]) < {cell.value.strip() for cell in cells}
    fill(SHEET, lambda text: "neutral")
    assert sentivote.review_import(SHEET)["fitted"].all()


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_sheet_saved_by_libreoffice(tmp_path):
    label(pd.DataFrame({"text": AWKWARD}))
    sentivote.review_export(SHEET, random=6)
    fill(SHEET, lambda text: "Negative")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "ods", SHEET], check=True)
    assert set(sentivote.review_import("sheet.ods")["label"]) == {"negative"}
    assert len(corrections()) == len(AWKWARD)


def test_two_labels_for_one_review_are_refused_by_row(reviews):
    fill(SHEET, lambda text: "positive")
    with edited(SHEET) as book:
        tab = book[RANDOM_TAB]
        tab.append(["negative", tab["B3"].value, tab["C3"].value])
        tab.append(["positive", tab["B4"].value, tab["C4"].value])
    assert_refused("'Random sample' row 3 (positive) and 'Random sample' row 32 (negative)")


@pytest.mark.parametrize(
    ("cell", "value", "phrase"),
    [
        ("A5", "postive", "'Random sample' row 5: 'postive' is no label"),
        ("A5", 1, "row 5: '1' is no label"),
        ("B6", "Something else", "row 6: the review does not go with its reference"),
        ("C7", None, "row 7: the reference is missing"),
        ("C1", None, "'Random sample' lacks one of the columns"),
    ],
)
def test_one_bad_cell_stores_nothing(reviews, cell, value, phrase):
    fill(SHEET)
    with edited(SHEET) as book:
        book[RANDOM_TAB][cell] = value
    assert_refused(phrase)


def test_columns_sorted_apart_are_refused(reviews):
    fill(SHEET)
    with edited(SHEET) as book:
        cells = book[RANDOM_TAB]["C"][1:]
        for cell, value in zip(cells, [cell.value for cell in reversed(cells)], strict=True):
            cell.value = value
    assert_refused("row 2: the review does not go with its reference", "and 20 more")


def test_what_is_not_a_filled_sheet_is_refused(reviews):
    assert_refused("no label filled in")
    reviews.to_excel(SHEET)
    assert_refused("review export")
    SHEET.write_bytes(SHEET.read_bytes()[:500])
    assert_refused("sheet.xlsx")
    SHEET.unlink()
    assert_refused("no such file")


def test_a_snapshot_that_cannot_be_written_stores_nothing(reviews, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    fill(SHEET)
    monkeypatch.setattr(reviewing, "relabel_latest", full_disk)
    with pytest.raises(OSError, match="No space"):
        sentivote.review_import(SHEET)
    assert corrections().empty


def test_a_later_sheet_goes_on_from_the_first_and_a_later_answer_wins(reviews):
    first = fill(SHEET)
    sentivote.review_import(SHEET)
    rows = sentivote.review_export("second.xlsx", random=0, doubtful=40)
    assert not rows["text"].isin(first).any()
    rows = sentivote.review_export("second.xlsx", random=40, doubtful=0)
    assert not rows["text"].isin([row["review"] for row in tab_rows(SHEET, RANDOM_TAB)]).any()
    fill("second.xlsx")
    assert sentivote.review_import("second.xlsx").attrs["summary"]["error"]["all"]["rows"] == 70

    fill(SHEET, lambda text: "neutral")
    labels = sentivote.review_import(SHEET)
    assert set(labels.loc[labels["text"].isin(first), "label"]) == {"neutral"}
    assert "replace a different one" in labels.attrs["summary"]["notes"][1]


def test_an_old_sheet_does_not_bring_back_a_forgotten_review(reviews):
    text = next(iter(fill(SHEET)))
    sentivote.forget(reviews[reviews["text"] == text])
    summary = sentivote.review_import(SHEET).attrs["summary"]
    assert (summary["stored"], len(corrections()), summary["error"]["all"]["rows"]) == (49, 49, 29)


def test_export_replaces_only_a_blank_sheet(reviews):
    assert len(sentivote.review_export(SHEET, random=2, doubtful=2)) == 4
    fill(SHEET)
    reviews.to_excel("reviews.xlsx")
    for path in (SHEET, Path("reviews.xlsx")):
        content = path.read_bytes()
        with pytest.raises(InputError, match="exists"):
            sentivote.review_export(path)
        assert path.read_bytes() == content


def test_rows_without_text_or_still_pending_are_not_doubtful(scripted):
    reviews = planted(20)
    reviews.loc[0, "text"] = ""
    scripted.fails = lambda name, text: text == reviews["text"][1]
    label(reviews)
    assert set(sentivote.review_export(SHEET, random=0)["id"]) == set(reviews["id"][2:])


def test_the_commands(sentivote_cli):
    assert sentivote_cli("review", "export", SHEET)[0] == 2  # no workspace yet
    label(planted(60))
    for bad in (["sheet.csv"], [SHEET, "--random", -1], [SHEET, "--random", 0, "--doubtful", 0]):
        assert sentivote_cli("review", "export", *bad)[0] == 2
    status, out, _ = sentivote_cli("review", "export", SHEET, "--random", 20, "--doubtful", 10)
    assert status == 0
    assert "20 random and 10 doubtful" in out
    fill(SHEET)
    assert "95% interval" in sentivote_cli("review", "import", SHEET)[1]
    assert json.loads(sentivote_cli("review", "import", SHEET, "--json")[1])["stored"] == 30
