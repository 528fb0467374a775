import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentivote.errors import InputError
from sentivote.trainers.examples import Examples
from sentivote.trainers.near_copies import near_copy_groups
from sentivote.trainers.splits import folds, hold_out
from tests.made_up import examples

LONG = "the kettle arrived two days early and boils a full litre in under three minutes with no smell at all"


@pytest.mark.parametrize(
    ("one", "other", "near"),
    [
        ("Good product", "good  product!!! 👍", True),
        ("very good", "Verrry goooood", True),
        (LONG, LONG.replace("two", "four") + " READ MORE", True),
        ("送餐很快，味道也非常不错，下次还会再来", "送餐很快味道也非常不错，下次还会再来的！", True),
        ("comfortable", "not comfortable", False),
        ("👍", "👎", False),
        ("बहुत अच्छा", "बहुत खराब", False),
        (LONG, "the kettle leaks", False),
    ],
)
def test_near_copies(one, other, near):
    first, second, stranger = near_copy_groups([one, other, "something else entirely"])
    assert (first == second) == near
    assert stranger not in (first, second)


def test_a_repeated_text_is_one_example_with_its_mean_target_and_more_weight():
    probabilities = np.array([[0.1, 0.1, 0.8], [0.1, 0.3, 0.6], [0.5, 0.4, 0.1], [np.nan] * 3, [0.9, 0.1, 0]])
    merged = Examples.of(["ok", "ok", "ok", "meh", "edited"], np.array([2, 2, 0, 1, 2]), probabilities)
    assert merged.texts.tolist() == ["edited", "meh", "ok"]
    assert merged.codes.tolist() == [2, 1, 2]
    np.testing.assert_allclose(merged.targets, [[0, 0, 1], [0, 1, 0], probabilities[:3].mean(axis=0)])
    assert merged.weights[0] == 1 < merged.weights[2] < 3


labelled_rows = st.lists(
    st.tuples(st.text("abAB! ", min_size=1, max_size=8), st.integers(0, 2)), min_size=1, max_size=80
)


@given(labelled_rows, st.randoms(use_true_random=False))
def test_a_split_parts_no_group_loses_no_class_and_ignores_row_order(rows, random):
    def split():
        texts, labels = zip(*rows, strict=True)
        return hold_out(Examples.of(texts, np.array(labels)), seed=0)

    training, validation = split()
    assert not set(training.groups) & set(validation.groups)
    assert {*training.texts, *validation.texts} == {text for text, _ in rows}
    assert set(validation.labels) <= set(training.labels)
    random.shuffle(rows)
    assert split()[1].texts.tolist() == validation.texts.tolist()


def test_folds_hold_each_text_once_with_every_class_and_follow_the_seed():
    taught = examples(300)
    parts = list(folds(taught, 5, seed=0))
    assert sorted(text for _, own in parts for text in own.texts) == taught.texts.tolist()
    for rest, own in parts:
        assert not set(rest.groups) & set(own.groups)
        assert np.bincount(own.labels).min() >= 12
    assert set(next(folds(taught, 5, seed=1))[1].texts) != set(parts[0][1].texts)


def test_a_class_too_small_for_folds_is_named():
    taught = Examples.of([*examples(40).texts, "so so"], np.array([0, 2] * 20 + [1]))
    with pytest.raises(InputError, match="too few different neutral reviews for 5 folds"):
        folds(taught, 5, seed=0)
