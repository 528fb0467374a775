"""The commands, through Prefect."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

import sentivote
from sentivote.flows.server import prefect_api
from tests.scripted import label, planted

PANEL = ("--labelers", "free:a,paid:p", "--language", "en")


@pytest.fixture(autouse=True)
def reviews_file(in_scratch_folder, scripted):
    planted(700).to_csv("in.csv", index=False)


def test_label_fails_with_3_status_says_why_and_retry_mends_it(sentivote_cli, scripted):
    assert sentivote_cli("label", "in.csv", *PANEL)[0] == 2
    assert "at most $0.7000" in sentivote_cli("quote", "in.csv", *PANEL)[1]

    scripted.fails = lambda name, text: name == "p" and "7 was" in text
    status, out, _ = sentivote_cli("label", "in.csv", *PANEL, "--budget", 1)
    assert status == 3
    assert "70 rows are pending" in out
    assert "p, 70 texts: 503 unavailable" in sentivote_cli("status")[1]

    scripted.fails = None
    status, out, _ = sentivote_cli("retry", "--budget", 1, "--out", "labels.csv", "--json")
    summary = json.loads(out)
    assert (status, summary["rows"], summary["asked"], summary["cost_usd"]) == (
        0,
        700,
        {"a": 0, "p": 70},
        0.07,
    )
    assert pd.read_csv("labels.csv")["truth"].notna().all()


def test_labels_line_up_with_a_shuffled_dataframe():
    reviews = planted(50).sample(frac=1, random_state=0)
    reviews["found"] = sentivote.label(reviews, labelers="free:a", options={"free": {"noise": 0}})["vote_a"]
    assert (reviews["found"] == reviews["truth"]).all()


def test_prefect_is_given_paths_and_no_texts(sentivote_cli):
    from prefect.client.orchestration import get_client

    assert sentivote_cli("label", "in.csv", "--labelers", "free:a")[0] == 0
    with prefect_api(), get_client(sync_client=True) as client:
        runs = [
            run
            for run in client.read_flow_runs()
            if str(Path("in.csv").resolve()) in run.parameters.get("paths", [])
        ]
    assert [run.state_name for run in runs] == ["Completed"]
    assert "The order" not in runs[0].model_dump_json()


def test_a_cluster_gives_the_same_labels_though_a_worker_dies(sentivote_cli):
    from distributed import LocalCluster

    doom = Path("doom").resolve()
    doom.touch()
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as cluster:
        status, _, errors = sentivote_cli(
            *("label", "in.csv", *PANEL, "--budget", 1, "--out", "labels.parquet"),
            *("--dask", cluster.scheduler_address, "--set", f"free.die_once_at={doom}"),
        )
    assert status == 0, errors
    assert not doom.exists()
    here = label("in.csv", "free:a,paid:p", budget=1, workspace="here")
    pd.testing.assert_frame_equal(pd.read_parquet("labels.parquet"), here)


def test_a_server_that_does_not_answer_is_named_before_any_text_is_sent(sentivote_cli, scripted):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with temporary_settings({PREFECT_API_URL: f"http://127.0.0.1:{closed.getsockname()[1]}/api"}):
            status, _, errors = sentivote_cli("label", "in.csv", "--labelers", "free:a")
    assert status == 2
    assert "PREFECT_API_URL" in errors
    assert not scripted.asked


def in_new_process(code, **variables):
    clean = {
        name: value for name, value in os.environ.items() if name != "DO_NOT_TRACK" and "PREFECT" not in name
    }
    return subprocess.run(
        [sys.executable, "-c", code], env=clean | variables, capture_output=True, text=True, check=True
    ).stdout


def test_telemetry_is_off_unless_the_user_turned_it_on():
    names = ["DO_NOT_TRACK", "PREFECT_SERVER_ANALYTICS_ENABLED"]
    code = f"import os, sentivote.flows; print(*map(os.getenv, {names}))"
    assert in_new_process(code).split() == ["1", "false"]
    assert in_new_process(code, PREFECT_SERVER_ANALYTICS_ENABLED="true").split() == ["1", "true"]


def test_quote_and_status_load_neither_prefect_nor_torch():
    code = (
        "import sys; from sentivote.cli import main; main(['quote', 'in.csv', '--labelers', 'vader']); "
        "main(['status']); print(sorted({'prefect', 'torch'} & set(sys.modules)))"
    )
    assert in_new_process(code, DO_NOT_TRACK="1").splitlines()[-1] == "[]"
