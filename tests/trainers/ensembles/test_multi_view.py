import numpy as np
import pytest
import torch
from torch import nn

from sentivote.errors import InputError
from sentivote.inference import Checkpoint
from sentivote.trainers import TrainedStudent, load_model, loop, make_student
from sentivote.trainers.ensembles import multi_view
from sentivote.trainers.ensembles.views import SequenceView
from tests.made_up import examples
from tests.tiny_models import tiny_classifier


def test_the_sequence_view_equals_a_bidirectional_gru_on_each_unpadded_text(tiny):
    view = SequenceView(Checkpoint.find(tiny["bert"]["encoder"]).load("AutoModel")).eval()
    gru = nn.GRU(view.forwards.input_size, view.forwards.hidden_size, batch_first=True, bidirectional=True)
    reverse = {f"{name}_reverse": value for name, value in view.backwards.state_dict().items()}
    gru.load_state_dict(view.forwards.state_dict() | reverse)
    ids = torch.tensor([[2, 5, 6, 7, 3], [2, 9, 3, 0, 0]])
    for row, features in zip(ids, view(ids, (ids > 0).long()), strict=True):
        [states], _ = gru(view.encoder(row[row > 0][None]).last_hidden_state)
        torch.testing.assert_close(features, torch.cat([states[0], states[-1]]))


def test_each_member_learns_and_the_views_stay_frozen_under_the_meta_learner(tiny, monkeypatch):
    after_training = []

    def train_and_note(network, *arguments):
        history = loop.train_network(network, *arguments)
        after_training.append({name: value.clone() for name, value in network.state_dict().items()})
        return history

    monkeypatch.setattr(multi_view, "train_network", train_and_note)
    student, unseen = make_student("multi-view", tiny), examples(90, seed=2)
    student.fit(examples(600), examples(60, seed=1), None)
    for classifier, weights in zip(student.classifiers.values(), after_training[:3], strict=True):
        torch.testing.assert_close(classifier.state_dict(), weights, rtol=0, atol=0, check_device=False)
    for logits in student.member_logits(list(unseen.texts)):
        assert (logits.argmax(axis=1) == unseen.labels).mean() > 0.6


def test_a_killed_run_goes_on_to_the_same_model(tiny, tmp_path, monkeypatch):
    taught, texts = examples(12), ["good", "not good"]
    expected = TrainedStudent.fit(make_student("multi-view", tiny), taught).predict_proba(texts)
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        killed.setattr(multi_view.LocalView, "forward", lambda *_: 1 / 0)
        TrainedStudent.fit(make_student("multi-view", tiny), taught, tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["global", "sequence"]
    resumed = TrainedStudent.fit(make_student("multi-view", tiny), taught, tmp_path)
    np.testing.assert_allclose(resumed.predict_proba(texts), expected, atol=1e-5)


def test_encoders_of_different_families_are_saved_with_the_model(tmp_path):
    encoders = {
        f"{view}_encoder": str(tiny_classifier(tmp_path / family, family=family))
        for view, family in (("global", "roberta"), ("sequence", "distilbert"))
    }
    model = TrainedStudent.fit(make_student("multi-view", {"multi-view": encoders}), examples(12))
    model.save(tmp_path / "model")
    for family in ("roberta", "distilbert"):
        (tmp_path / family).rename(tmp_path / f"gone-{family}")
    texts = ["good", "it is not good"]
    np.testing.assert_allclose(
        load_model(tmp_path / "model").predict_proba(texts), model.predict_proba(texts), atol=1e-5
    )


def test_a_missing_encoder_is_named_before_any_work(tiny):
    settings = tiny["multi-view"] | {"sequence_encoder": "./nowhere"}
    with pytest.raises(InputError, match="nowhere"):
        make_student("multi-view", {"multi-view": settings}).check_ready()
