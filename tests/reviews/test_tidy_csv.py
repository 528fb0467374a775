import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentivote.errors import InputError
from sentivote.reviews import delimited, tidy_csv
from sentivote.reviews.tables import joined

CELLS = st.sampled_from(
    ["", "a", "é b ", "id", "Total", "NA", '""', '"x,\ny"', '"x\r\n""y"', '"a', 'a"b', " a"]
)
LINES = st.lists(st.lists(CELLS, min_size=2, max_size=2).map(",".join) | CELLS, max_size=4)


def outcome(content):
    try:
        tables = delimited.delimited_tables(io.StringIO(content, newline=""), {"text"}, 2)
        return joined(tables).to_numpy().tolist()
    except InputError as error:
        return str(error)


@settings(max_examples=150)
@given(lines=LINES, ending=st.sampled_from(["\n", "\r\n"]), block=st.integers(1, 30))
def test_the_quick_way_and_the_careful_way_agree(lines, ending, block):
    content = ending.join(["id,text", "1,Fine", *lines])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tidy_csv, "_BLOCK_CHARACTERS", block)
        quick = outcome(content)
        patch.setattr(delimited, "is_tidy", lambda *_: False)
        assert quick == outcome(content)


def test_what_pandas_writes_is_tidy(sample_reviews):
    content = pd.read_csv(sample_reviews).to_csv(index=False)
    assert tidy_csv.is_tidy(io.StringIO(content), ",", 5)
    assert not tidy_csv.is_tidy(io.StringIO(content + 'a,b,c,d,"never closed\n'), ",", 5)
