from hypothesis import given
from hypothesis import strategies as st

from sentivote.inference import padded, token_batches


@given(st.lists(st.integers(1, 40)), st.integers(1, 100), st.booleans())
def test_every_row_is_in_one_batch_within_the_budget(lengths, budget, padding):
    batches = token_batches(lengths, budget, padding)
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    for batch in batches:
        widths = {lengths[row] for row in batch}
        assert len(batch) == 1 or len(batch) * max(widths) <= budget
        assert padding or len(widths) == 1


def test_short_rows_share_a_batch():
    assert token_batches([2, 8, 2, 2, 2], 8) == [[1], [0, 2, 3, 4]]


def test_padding_is_on_the_right_and_masked():
    ids, mask = padded([[5, 6], [7]], filler=1)
    assert (ids.tolist(), mask.tolist()) == ([[5, 6], [7, 1]], [[1, 1], [1, 0]])
