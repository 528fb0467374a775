import pytest

from tests.cloud import emulated


@pytest.fixture
def server(monkeypatch):
    with emulated(monkeypatch) as running:
        yield running
