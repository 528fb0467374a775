import pytest

from tests.made_up import tiny_options
from tests.tiny_models import tiny_encoder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_options(tiny_encoder(tmp_path_factory.mktemp("encoder")))
