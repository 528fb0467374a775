import pandas as pd
import pytest

from sentivote import InputError
from sentivote.flows.privacy import errors_without_texts
from sentivote.reviews import read_reviews
from sentivote.settings import Settings


def test_a_flows_error_names_the_columns_and_quotes_no_review(capsys):
    two_texts = pd.DataFrame(
        {"a": ["Priya didn't like this lamp at all"], "b": ["Sam loves this kettle very much"]}
    )
    with pytest.raises(InputError, match="'a'") as raised, errors_without_texts():
        read_reviews(two_texts, Settings())
    assert "Priya" not in str(raised.value)
    assert "Sam" not in str(raised.value)
    assert "Priya" in capsys.readouterr().err
