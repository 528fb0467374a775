"""Keeps every test on loopback, and holds the fixtures that tests of several stages use."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

# Cloud SDKs and Prefect read these on import, so this comes before any of them.
_VENDOR_PREFIXES = ("AWS_", "GOOGLE_", "AZURE_", "OPENAI_", "PREFECT_", "NATURAL_LANGUAGE_", "SENTIVOTE_")
for name in list(os.environ):
    if name.startswith(_VENDOR_PREFIXES) or name.lower().endswith("_proxy"):
        del os.environ[name]
_HOME = tempfile.TemporaryDirectory(prefix="sentivote-tests-", ignore_cleanup_errors=True)
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    NO_GCE_CHECK="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    IBM_CREDENTIALS_FILE=os.devnull,
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS="false",
    PREFECT_LOGGING_LEVEL="CRITICAL",
    PREFECT_HOME=str(Path(_HOME.name, "prefect")),
    SENTIVOTE_CACHE=str(Path(_HOME.name, "cache")),
    HF_HUB_OFFLINE="1",
    HF_HUB_CACHE=str(Path(_HOME.name, "hub")),
    ORT_DISABLE_TELEMETRY="1",
)


def refuse_other_hosts(event, args):
    host = None
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    if host not in (None, "127.0.0.1", b"127.0.0.1"):
        raise RuntimeError(f"a test tried to reach {host!r}")


sys.addaudithook(refuse_other_hosts)

from hypothesis import settings  # noqa: E402

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """No test sees the checkout's sentivote.toml or workspace."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def sample_reviews():
    return ROOT / "data" / "sample_reviews.csv"


@pytest.fixture
def scripted(monkeypatch):
    """Installs the labelers of tests/scripted.py as a user would, through entry points."""
    from tests import scripted

    monkeypatch.syspath_prepend(ROOT / "tests" / "plugin")
    monkeypatch.setattr(scripted, "SCRIPT", scripted.Script())
    return scripted.SCRIPT


@pytest.fixture
def sentivote_cli(capsys):
    """Run a command in this process; returns its exit status, standard output and standard error."""
    from sentivote.cli import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
