"""Making a schedule, and its flow run by hand. benchmarks/cloud_schedule.py waits for real firings."""

import json
from pathlib import Path

import pandas as pd
import pytest

from sentivote.engine.scheduling import Schedule
from sentivote.errors import InputError, SentivoteError
from sentivote.flows.scheduling import scheduled_flow
from sentivote.flows.server import prefect_api
from sentivote.settings import Settings
from sentivote.store.workspace import Workspace
from tests.cloud import QUICK, change, emulated, reviews
from tests.scripted import planted

WORKSPACE = Workspace(Path(".sentivote"))


def export(name, texts, **columns):
    Path("inbox").mkdir(exist_ok=True)
    ratings = [(5, 1, 3)[at % 3] for at in range(len(texts))]
    pd.DataFrame({"body": texts} | (columns or {"stars": ratings})).to_csv(f"inbox/{name}.csv", index=False)


def scheduled(labelers="amazon", retrain=None, **settings):
    settings = {"monthly_budget": 1, "options": {"amazon": QUICK}, "language": "en"} | settings
    return Schedule.checked(Path("inbox"), Settings(labelers=labelers, **settings), None, retrain)


def fire(schedule, **options):
    with prefect_api():
        return scheduled_flow(**schedule.parameters(), **options)


@pytest.fixture
def server(monkeypatch):
    export("monday", reviews(30))
    with emulated(monkeypatch) as running:
        yield running


def test_the_layout_and_workspace_are_fixed_and_prefect_gets_no_text_or_key(server, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "very-secret")
    parameters = scheduled().parameters()
    fixed = [parameters["settings"][name] for name in ("text", "rating", "id", "scale", "workspace")]
    assert fixed == [["body"], "stars", "none", "1-5", str(WORKSPACE.path.absolute())]
    assert not any(word in json.dumps(parameters) for word in ("lamp", "very-secret"))
    assert server.counts()["amazon"].requests == 0


def test_pending_rows_fail_the_run_and_the_next_asks_only_what_is_missing(server):
    schedule, amazon = scheduled(), server.services["amazon"]
    assert fire(schedule)["asked"] == {"emulated-amazon": 30}

    export("tuesday", reviews(40))
    change(amazon, state="dead-key")
    state = fire(schedule, return_state=True)
    assert state.is_failed()
    assert "10 rows are pending (emulated-amazon: HTTP 400 UnrecognizedClientException" in state.message

    change(amazon, state="up")
    assert fire(schedule)["asked"] == {"emulated-amazon": 10}
    assert set(amazon.answered.values()) == {1}


def test_the_monthly_budget_holds_across_runs(server):
    schedule = scheduled(monthly_budget=0.01)
    fire(schedule)
    export("tuesday", reviews(90))
    with pytest.raises(SentivoteError, match="pending"):
        fire(schedule)
    assert server.counts()["amazon"].usd <= 0.01


@pytest.mark.parametrize(
    ("columns", "complaint"),
    [({"score": [5] * 40}, "no column 'stars'"), ({"stars": [2, 9, 10, 4] * 10}, "from 2 to 10")],
)
def test_a_file_of_another_layout_stops_the_run_before_it_spends(server, columns, complaint):
    schedule = scheduled()
    export("tuesday", reviews(40), **columns)
    with pytest.raises(InputError, match=f"tuesday.*{complaint}"):
        fire(schedule)
    assert server.counts()["amazon"].requests == 0


def test_five_stars_are_not_read_on_a_ten_point_scale(server):
    export("first", reviews(30), stars=[10, 2, 6] * 10)
    with pytest.raises(InputError, match=r"monday.*scale is 1-10"):
        scheduled()


def test_an_empty_folder_can_be_scheduled_once_its_columns_are_named():
    Path("inbox").mkdir()
    with pytest.raises(InputError, match="--text"):
        scheduled("vader")
    with pytest.raises(InputError, match="--scale"):
        scheduled("vader", text="body", rating="stars")
    assert fire(scheduled("vader", text="body", rating="none")) is None


def test_retraining_skips_pending_rows_and_unchanged_labels_and_replaces_no_model(scripted):
    Path("inbox").mkdir()
    planted(90).to_csv("inbox/monday.csv", index=False)
    schedule = scheduled("free:a,free:b", retrain=Path("models"), ask_all=True, student="tfidf")
    scripted.fails = lambda name, text: name == "a"
    assert fire(schedule, return_state=True).is_failed()
    assert not Path("models").exists()

    scripted.fails = None
    fire(schedule)
    fire(schedule)
    (model,) = Path("models").iterdir()
    manifest = (model / "manifest.json").read_bytes()

    planted(120).to_csv("inbox/monday.csv", index=False)
    fire(schedule)
    assert sorted(path.name[:4] for path in Path("models").iterdir()) == ["0002", "0004"]
    assert (model / "manifest.json").read_bytes() == manifest


def test_made_up_votes_are_never_trained_on(server):
    with pytest.raises(InputError, match="mock-google"):
        scheduled("mock-google", retrain=Path("models"))
    with prefect_api(), pytest.raises(InputError, match="emulated-amazon"):
        scheduled_flow(**scheduled().parameters() | {"retrain": "models"})
    assert not Path("models").exists()


def test_one_schedule_is_served_by_one_process(server):
    with scheduled().served_once(), pytest.raises(InputError, match="already"), scheduled().served_once():
        pass


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--cron", "nightly"), "--cron"),
        (("--timezone", "Mars/Olympus"), "--timezone"),
        (("--labelers", "google"), "--monthly-budget"),
        (("--labelers", "azure", "--monthly-budget", 5), "AZURE_LANGUAGE_KEY"),
        (("--out", "inbox/monday.csv"), "overwritten"),
        (("--retrain", "inbox/monday.csv"), "not a folder"),
        (("--keep", "product"), "--keep"),
        (("--port", 70000), "--port"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_served(sentivote_cli, flags, complaint):
    export("monday", reviews(30))
    status, _, message = sentivote_cli(
        "schedule", "inbox", "--cron", "0 2 * * *", "--labelers", "vader", *flags
    )
    assert (status, complaint in message) == (2, True)
