from pathlib import Path

import pytest

from sentivote import InputError
from sentivote.settings import load_settings


def test_what_is_given_outranks_the_file_which_outranks_the_defaults():
    Path("sentivote.toml").write_text(
        'labelers = "vader, afinn"\nseed = 3\nask-all = true\n'
        "[options.vader]\npositive = 0.5\nnegative = -0.2\n"
    )
    settings = load_settings(seed=4, budget=None, options={"vader": {"positive": 0.1}})
    assert (settings.labelers, settings.seed, settings.ask_all) == (("vader", "afinn"), 4, True)
    assert settings.consensus == "learned"
    assert settings.options == {"vader": {"positive": 0.1, "negative": -0.2}}


@pytest.mark.parametrize(
    ("content", "message"),
    [("budgte = 5", "no setting 'budgte'"), ("budget = nan", "'budget'"), ("budget = ", "not valid TOML")],
)
def test_a_bad_settings_file_is_named(content, message):
    Path("sentivote.toml").write_text(content)
    with pytest.raises(InputError, match=message) as raised:
        load_settings()
    assert "sentivote.toml" in str(raised.value)
