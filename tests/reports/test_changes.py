"""What moved between two snapshots, with a planted cause."""

from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote.reports.page.changes import changes_section
from sentivote.store.workspace import Workspace
from tests.reports.sheets import fill
from tests.scripted import label, planted

pytestmark = pytest.mark.usefixtures("scripted")

CUSTOMERS, LABELER = "The customers changed", "A labeler seems to have changed"
SERVICES = {"labelers": "paid:a,paid:b,paid:c", "budget": 10, "ask_all": True, "consensus": "majority"}
WORKSPACE = Workspace(Path(".sentivote"))


def story():
    now = WORKSPACE.snapshot()
    return " ".join(changes_section(WORKSPACE, now).paragraphs)


def unhappy_month():
    reviews = planted(1600, seed=1)
    return reviews[(reviews["truth"] != "positive") | (reviews.index % 4 == 0)]


def make_gloomy(scripted, labeler):
    """The service changes behind its name: its fingerprint stays the same."""
    answer = scripted.answer
    scripted.answer = lambda name, text, noise: answer(
        name, text.replace("lovely", "passable") if name == labeler and every_other(text) else text, noise
    )


def every_other(text):
    return sum(text.encode()) % 2


@pytest.mark.parametrize("labeler_changes", [False, True])
@pytest.mark.parametrize("customers_change", [False, True])
def test_a_changed_labeler_is_told_from_changed_customers(scripted, labeler_changes, customers_change):
    label(planted(800), **SERVICES)
    if labeler_changes:
        make_gloomy(scripted, "b")
    label(unhappy_month() if customers_change else planted(800, seed=1), **SERVICES)
    told = story()
    assert (CUSTOMERS in told, LABELER in told) == (customers_change, labeler_changes)
    assert (f"{LABELER}: b votes" in told) == labeler_changes


def test_old_reviews_in_a_growing_folder_do_not_hide_a_changed_labeler(scripted):
    label(planted(1500), **SERVICES)
    make_gloomy(scripted, "c")
    label(pd.concat([planted(1500), planted(300, seed=1)]), **SERVICES)
    assert f"{LABELER}: c votes" in story()


@pytest.mark.parametrize(("labeler", "phrase"), [("paid:a", "cannot tell"), ("free:a", CUSTOMERS)])
def test_alone_and_without_stars_only_a_local_labeler_is_beyond_suspicion(labeler, phrase):
    for reviews in (planted(300), unhappy_month()):
        label(reviews, labeler, rating="none", budget=10)
    assert phrase in story()


def test_on_the_same_reviews_the_cause_is_named():
    reviews = planted(200)
    before = label(reviews, "free:a,free:b")
    label(reviews, "free:a,free:b")
    assert story().endswith("none changed label.")

    after = label(reviews, "free:b,free:c", options={"free": {"noise": 2}})
    told = story()
    assert "c joined the panel; a left the panel; b changed version or settings" in told
    assert f"{(before['label'] != after['label']).sum()} changed label" in told
    assert CUSTOMERS not in told

    sentivote.review_export("sheet.xlsx", random=0, doubtful=30)
    fill("sheet.xlsx")
    corrected = sentivote.review_import("sheet.xlsx").attrs["summary"]["corrected"]
    assert f"{corrected} by a person's label" in story()


def test_a_damaged_earlier_snapshot_does_not_stop_the_report():
    label(planted(20))
    label(planted(30))
    (WORKSPACE.snapshot(1).path / "labels.parquet").write_bytes(b"")
    sentivote.report(out="report.html")
    assert "could not be compared" in Path("report.html").read_text(encoding="utf-8")
