import shutil
import sys

import numpy as np
import pytest
import torch

from sentivote.errors import InputError
from sentivote.trainers import TrainedStudent, load_model, make_student
from sentivote.trainers.ensembles.balancing import Points, balanced
from sentivote.trainers.ensembles.wgan import synthesise
from tests.made_up import examples

MAKERS = ["wgan", "smote", "adasyn"]


def clusters(counts, spacing=1.0):
    labels = np.repeat(np.arange(len(counts)), counts)
    vectors = np.random.default_rng(0).normal(spacing * labels[:, None], size=(len(labels), 6))
    return Points(vectors.astype(np.float32), labels, np.ones(len(labels)))


@pytest.mark.parametrize("method", [*MAKERS, "weights"])
def test_classes_end_with_one_weight_and_real_points_stay(method):
    points = clusters([40, 20, 200])
    result = balanced(points, method, epochs=2, seed=0)
    totals = np.bincount(result.labels, result.weights)
    np.testing.assert_allclose(totals, totals.mean(), rtol=0.1)
    np.testing.assert_array_equal(result.vectors[: len(points.labels)], points.vectors)


def test_no_balancing_changes_nothing():
    points = clusters([10, 50])
    assert balanced(points, "none", epochs=1, seed=0) is points


@pytest.mark.parametrize("method", MAKERS)
def test_tiny_and_far_apart_classes_gain_only_points_of_their_own_kind(method):
    result = balanced(clusters([1, 2, 12, 40], spacing=100), method, epochs=1, seed=0)
    np.testing.assert_array_equal((result.vectors.mean(axis=1) / 100).round(), result.labels)


def test_the_generator_moves_towards_the_real_vectors():
    real = np.random.default_rng(0).exponential(size=(64, 6)).astype(np.float32)  # lopsided in its range
    early, late = (np.abs(synthesise(real, 200, epochs, 0).mean() - real.mean()) for epochs in (1, 150))
    assert late < early / 3


def test_made_up_vectors_differ_follow_the_seed_and_leave_the_callers_random_state():
    real, state = clusters([8]).vectors, torch.get_rng_state()
    first, again, other = (synthesise(real, 50, 1, seed) for seed in (0, 0, 1))
    assert len(np.unique(first, axis=0)) == 50
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert torch.equal(state, torch.get_rng_state())


def test_its_classifiers_do_not_depend_on_which_texts_are_held_out(tiny):
    lopsided = examples(120, labels=("negative", "positive", "positive"))
    students = [make_student("sbert-wgan", tiny, lopsided.classes) for _ in range(2)]
    for seed, student in enumerate(students, start=1):
        student.fit(lopsided, examples(30, seed, labels=("negative", "positive")), None)
    np.testing.assert_array_equal(students[0].logistic.weights, students[1].logistic.weights)
    np.testing.assert_array_equal(students[0].svm.weights, students[1].svm.weights)


def test_a_model_needs_nothing_outside_its_folder(tiny, tmp_path):
    encoder = shutil.copytree(tiny["sbert-wgan"]["encoder"], tmp_path / "encoder")
    settings = {"encoder": str(encoder), "balance": "smote", "full_precision": True}
    model = TrainedStudent.fit(make_student("sbert-wgan", {"sbert-wgan": settings}), examples(60))
    expected = model.predict_proba(["good", "awful"])
    model.save(tmp_path / "model")
    shutil.rmtree(encoder)
    np.testing.assert_allclose(load_model(tmp_path / "model").predict_proba(["good", "awful"]), expected)


@pytest.mark.parametrize("library", ["xgboost", "imblearn.over_sampling"])
def test_a_missing_library_is_named_before_any_work(library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"pip install .*ensembles"):
        make_student("sbert-wgan", {"sbert-wgan": {"balance": "adasyn"}}).check_ready()
