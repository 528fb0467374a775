from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentivote.consensus import make_consensus
from sentivote.consensus.labels import labels_from_votes, with_gold
from sentivote.consensus.majority import majority_is_final
from sentivote.errors import InputError
from sentivote.sentiment import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE
from sentivote.settings import Settings
from tests.consensus.planted import written


def outcome(votes, stars=np.nan):
    verdict = make_consensus("majority").decide(written(" ".join(votes), stars=[stars]))
    return verdict.labels[0], verdict.status[0]


@pytest.mark.parametrize(
    ("votes", "stars", "expected"),
    [
        ("neg neg neutral neutral pos", 4, (NO_LABEL, "tie")),
        ("pos pos neg neg", 5, (POSITIVE, "kept")),
        ("pos pos neg neg", 1, (NEGATIVE, "kept")),
        ("pos pos neg neg", 3, (NO_LABEL, "tie")),
        ("pos pos neg neg", np.nan, (NO_LABEL, "tie")),
        ("pos neutral neg", 3, (NEUTRAL, "kept")),
        ("- - -", 5, (NO_LABEL, "no_votes")),
        ("pos - -", np.nan, (POSITIVE, "kept")),
        ("pos pos neg", 3, (POSITIVE, "kept")),
        ("pos pos neg", 2, (POSITIVE, "rating_conflict")),
        ("neg neg pos", 4, (NEGATIVE, "rating_conflict")),
        ("neutral neutral pos", 1, (NEUTRAL, "kept")),
    ],
)
def test_the_papers_rules_in_any_order_of_labelers(votes, stars, expected):
    assert {outcome(order, stars) for order in set(permutations(votes.split()))} == {expected}


@given(
    st.lists(st.sampled_from(["neg", "neutral", "pos", "-", "?", "!"]), min_size=1, max_size=5),
    st.sampled_from([1, 3, 5, np.nan]),
)
def test_a_row_is_settled_exactly_when_every_completion_ends_alike(votes, stars):
    choices = [("neg", "neutral", "pos", "-") if vote in "?!" else (vote,) for vote in votes]
    rows = [" ".join(row) for row in product(*choices)]
    ends = make_consensus("majority").decide(written(*rows, stars=[stars] * len(rows)))
    alike = len(set(zip(ends.labels, ends.status, strict=True))) == 1
    assert majority_is_final(written(" ".join(votes), stars=[stars]))[0] == alike


def test_it_cannot_aim_at_an_error():
    with pytest.raises(InputError, match="--max-error"):
        make_consensus("majority", max_error=0.05)


def test_columns_leave_out_what_is_not_known():
    evidence = written("pos pos ?", "pos ? ?", "pos neg -")
    everything = np.ones(3, bool)
    table = labels_from_votes(evidence, Settings(consensus="majority"), everything, everything).columns
    assert " ".join(table) == (
        "label confidence p_negative p_neutral p_positive status majority vote_v0 vote_v1 vote_v2 "
        "decided_by panel_sample"
    )
    assert table["majority"].fillna("").tolist() == ["positive", "", ""]
    assert table["vote_v2"].isna().all()
    assert pd.isna(table.loc[2, ["label", "confidence"]]).all()


def test_a_persons_label_outranks_the_votes():
    evidence = written("pos pos", "pos neg", stars=[1, 3])
    verdict = with_gold(make_consensus("majority").decide(evidence), np.array([NEUTRAL, NO_LABEL], np.int8))
    assert verdict.labels.tolist() == [NEUTRAL, NO_LABEL]
    assert verdict.status.tolist() == ["kept", "tie"]
    assert verdict.probabilities[0].tolist() == [0, 1, 0]
