import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, matthews_corrcoef

from sentivote.metrics import (
    bootstrap_interval,
    classification_metrics,
    paired_bootstrap,
    share_interval,
)


def codes(*values):
    return np.array(values, np.int8)


@pytest.mark.filterwarnings("ignore:A single label")
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(-1, 2)), min_size=1, max_size=40))
def test_figures_match_scikit_learn(pairs):
    gold, labels = np.array(pairs, np.int8).T
    found = classification_metrics(gold, labels)
    assert found["accuracy"] == pytest.approx(accuracy_score(gold, labels))
    assert found["macro_f1"] == pytest.approx(f1_score(gold, labels, labels=np.unique(gold), average="macro"))
    assert found["mcc"] == pytest.approx(matthews_corrcoef(gold, labels))
    assert found["confusion"] == confusion_matrix(gold, labels, labels=[0, 1, 2]).tolist()


def test_rows_without_gold_are_not_scored_and_rows_without_a_label_are_wrong():
    found = classification_metrics(codes(-1, 0, 2, 2), codes(0, 0, -2, 2))
    assert (found["rows"], found["unlabelled"], found["accuracy"]) == (3, 1, pytest.approx(2 / 3))
    assert found["per_class"]["positive"] == {"precision": 1, "recall": 0.5, "f1": 2 / 3, "support": 2}
    assert list(found["per_class"]) == ["negative", "positive"]


def test_no_gold_scores_no_row():
    found = classification_metrics(codes(-1), codes(0), np.ones((1, 3)) / 3)
    assert json.loads(json.dumps(found, allow_nan=False))["rows"] == 0
    assert found["ece"] is None


def test_calibration_error_weighs_each_bin_by_its_rows():
    probabilities = np.array([[0, 0, 1.0]] * 3 + [[0.55, 0.45, 0], [np.nan] * 3])
    found = classification_metrics(codes(2, 2, 0, 0, 1), codes(2, 2, 2, 0, -1), probabilities)
    assert found["ece"] == pytest.approx(3 / 4 * (1 / 3) + 1 / 4 * 0.45)


@pytest.mark.parametrize(("count", "n"), [(0, 5), (5, 5), (17, 200)])
def test_share_interval_is_wilsons(count, n):
    assert share_interval(count, n) == pytest.approx(binomtest(count, n).proportion_ci(method="wilson"))


def test_share_interval_takes_arrays_and_knows_nothing_of_no_rows():
    low, high = share_interval(np.array([0, 17]), np.array([0, 200]))
    assert list(zip(low, high, strict=True)) == [(0, 1), share_interval(17, 200)]


def test_pairing_finds_a_gain_that_separate_intervals_hide():
    gold = np.tile(codes(0, 2), 500)
    ours, theirs = gold.copy(), gold.copy()
    ours[:200], theirs[:215] = 1, 1
    assert bootstrap_interval(gold, ours, "accuracy") == pytest.approx(share_interval(800, 1000), abs=0.003)
    assert bootstrap_interval(gold, ours, "accuracy")[0] < 0.785
    gain = paired_bootstrap(gold, ours, theirs)
    assert 0 < gain["low"] < gain["difference"] == pytest.approx(0.015)
    assert paired_bootstrap(gold, ours, ours, "macro_f1") == {"difference": 0, "low": 0, "high": 0}
