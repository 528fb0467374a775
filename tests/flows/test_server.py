"""Our own Prefect server: who may call it, and how it is reached."""

import os
import stat
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
import yaml
from prefect.client.orchestration import get_client
from prefect.settings import get_current_settings
from prefect.utilities.importtools import import_object

from sentivote.flows.server import password_file, prefect_api
from tests.cloud import canned


def test_it_answers_only_with_the_password_that_only_its_owner_can_read():
    with prefect_api(), get_client(sync_client=True) as client:
        assert client.hello().status_code == 200
        with pytest.raises(HTTPError, match="401"):
            urlopen(f"{get_current_settings().api.url}/hello")
    assert stat.S_IMODE(password_file().stat().st_mode) == 0o600


def test_a_proxy_is_left_out_of_calls_to_it(monkeypatch, sentivote_cli):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    Path("in.csv").write_text("text\nA lovely lamp\nAn awful lamp\n")
    with canned(monkeypatch, (502, {})) as proxied:
        monkeypatch.setenv("HTTP_PROXY", os.environ["AZURE_LANGUAGE_ENDPOINT"])
        monkeypatch.setenv("no_proxy", ".shop.example")
        assert (sentivote_cli("label", "in.csv", "--labelers", "vader")[0], proxied) == (0, [])
    assert ".shop.example" in os.environ["no_proxy"].split(",")


def test_the_example_deployment_needs_nothing_from_the_deployers_folder():
    """benchmarks/prefect_worker.py runs it on a real worker."""
    example = yaml.safe_load((Path(__file__).parents[2] / "examples" / "prefect.yaml").read_text())
    ((step,),), (deployment,) = example["pull"], example["deployments"]
    assert callable(import_object(step))
    assert import_object(deployment["entrypoint"]).validate_parameters(deployment["parameters"])
