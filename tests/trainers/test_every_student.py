"""What every student must do. A student in the registry is tested here without more ado."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from sentivote import export
from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.plugins import STUDENTS
from sentivote.sentiment import NEUTRAL, label_codes
from sentivote.trainers import TrainedStudent, load_model, make_student
from tests.made_up import examples, reviews

EXPORTABLE = ("tfidf", "rnn", "gru", "lstm", "bert")
# Its encoder is frozen, and the one that tests build has random weights.
LEAST_ACCURACY = {"sbert-wgan": 0.45}
LONG = "the product was " * 100 + "awful"
AWKWARD = ["Ok", LONG, "👍", "<br />", "很好", "\ud83d", "Nice lamp " + "😀" * 5000, "very " * 50_000]


def fit(name, options, taught, seed=0):
    return TrainedStudent.fit(make_student(name, options, taught.classes, seed), taught)


@pytest.fixture(scope="module", params=STUDENTS.built_in)
def trained(request, tiny, tmp_path_factory):
    """A model as trained, and its folder."""
    model, folder = fit(request.param, tiny, examples(300)), tmp_path_factory.mktemp("models") / "model"
    model.save(folder)
    return model, folder


def test_it_learns_planted_labels(trained):
    model, unseen = load_model(trained[1]), reviews(90, seed=1)
    probabilities = model.predict_proba(unseen["text"].tolist())
    accuracy = (probabilities.argmax(axis=1) == label_codes(unseen["gold"])).mean()
    assert accuracy >= LEAST_ACCURACY.get(model.student.name, 0.8)
    assert abs(probabilities.max(axis=1).mean() - accuracy) < 0.2


def test_any_text_gets_probabilities(trained):
    model = load_model(trained[1])
    np.testing.assert_allclose(model.predict_proba(AWKWARD).sum(axis=1), 1)
    assert model.predict_proba([]).shape == (0, 3)


def test_a_text_gets_the_same_answer_alone_in_a_batch_and_after_saving(trained):
    texts, loaded = ["Ok", LONG, "it is not good"], load_model(trained[1])
    together = loaded.predict_proba(texts)
    np.testing.assert_allclose([loaded.predict_proba([text])[0] for text in texts], together, atol=1e-4)
    # A bert that was just trained answers in float32.
    exact = load_model(trained[1], full_precision=loaded.student.name == "bert").predict_proba(texts)
    np.testing.assert_allclose(trained[0].predict_proba(texts), exact, atol=0.02)


def test_negation_survives_cleaning_and_markup_does_not(trained):
    texts = ["it is good", "it is not good", "it<br />is&nbsp;good", "it isn't good", "it isn’t good"]
    plain, negated, marked_up, straight, curly = load_model(trained[1]).predict_proba(texts)
    assert np.abs(plain - negated).max() > 1e-3
    np.testing.assert_allclose([marked_up, curly], [plain, straight], atol=1e-5)


def test_the_end_of_a_long_review_is_read(trained):
    start = "the product was " * 400
    good, awful = load_model(trained[1]).predict_proba([start + "great", start + "awful"])
    assert not np.array_equal(good, awful)


def test_its_folder_has_no_pickle_and_no_review_but_knows_what_it_saw(trained):
    texts = list(examples(300).texts)
    for file in filter(Path.is_file, trained[1].rglob("*")):
        content = file.read_bytes()
        assert not any(text.encode() in content for text in texts), file
        assert file.stat().st_mode == (trained[1] / "manifest.json").stat().st_mode, file
        assert file.suffix in (".json", ".md", ".npy", ".onnx", ".safetensors", ".txt", ".ubj")
        if file.suffix == ".npy":
            np.load(file, allow_pickle=False)
    model = load_model(trained[1])
    assert model.saw(text_keys([*texts, "new"])).tolist() == [True] * len(texts) + [False]
    assert model.digest == trained[0].digest


def test_the_export_scores_as_the_docs_show_or_is_refused_with_a_reason(trained, capsys):
    model, folder = trained
    if model.student.name not in EXPORTABLE:
        with pytest.raises(InputError, match="cannot be exported"):
            export(folder, Path("exported"))
        assert not list(Path().iterdir())
        return
    export(folder, Path("exported"))
    docs = (Path(__file__).parents[2] / "docs" / "students.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(import json.*?)```", docs, re.DOTALL)
    assert len(code.strip().splitlines()) <= 10
    original = load_model(folder, full_precision=True)
    for texts in (["Ok", LONG, "It&#39;s <b>not</b> good"], ["<br>"]):
        names = {}
        exec(re.sub(r"texts = .*", lambda _: f"texts = {json.dumps(texts)}", code), names)  # noqa: B023
        np.testing.assert_allclose(names["probabilities"], original.predict_proba(texts), atol=1e-3)
        assert names["classes"] == ["negative", "neutral", "positive"]


@pytest.mark.parametrize("name", STUDENTS.built_in)
def test_two_classes_and_a_handful_of_reviews_give_the_same_model_for_a_seed(name, tiny):
    taught, texts = examples(6, labels=("negative", "positive")), ["good", "bad", "okay"]
    first, second = (fit(name, tiny, taught).predict_proba(texts) for _ in range(2))
    assert not first[:, NEUTRAL].any()
    np.testing.assert_allclose(first.sum(axis=1), 1)
    np.testing.assert_allclose(first, second, atol=1e-5)
