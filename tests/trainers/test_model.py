"""The model's folder, and what is particular to single students."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sentivote import export
from sentivote.errors import InputError, SentivoteError
from sentivote.sentiment import label_codes
from sentivote.trainers import TrainedStudent, load_model, loop, make_student
from sentivote.trainers import export as export_module
from tests.made_up import examples, reviews
from tests.tiny_models import tiny_classifier


def saved(name="tfidf", taught=None, **options):
    taught = taught or examples(150)
    TrainedStudent.fit(make_student(name, {name: options}, taught.classes), taught).save(Path("model"))
    return Path("model")


def accuracy(folder, **kind):
    unseen = reviews(60, seed=1, **kind)
    return (
        load_model(folder).predict_proba(unseen["text"]).argmax(axis=1) == label_codes(unseen["gold"])
    ).mean()


def edit_manifest(**changes):
    path = Path("model/manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda: Path("model/weights.safetensors").write_bytes(b"oops"), "damaged.*weights.safetensors"),
        (lambda: Path("model/tokenizer.json").unlink(), "damaged.*tokenizer.json"),
        (lambda: Path("model/manifest.json").write_text("{"), "damaged"),
        (lambda: edit_manifest(calibration=None), "damaged"),
        (lambda: edit_manifest(classes=["negative", "happy", "positive"]), "damaged"),
        (lambda: edit_manifest(classes=["positive", "neutral", "negative"]), "damaged"),
        (lambda: edit_manifest(calibration={"scale": 1.0, "bias": [9.0, 0.0, 0.0]}), "damaged"),
        (lambda: edit_manifest(format_version=99), "newer version"),
        (lambda: Path("model/manifest.json").unlink(), "not a sentivote model"),
    ],
)
def test_a_damaged_or_newer_model_is_named_and_left_untouched(harm, message):
    folder = saved()
    harm()
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(InputError, match=message):
        load_model(folder)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_one_changed_byte_anywhere_is_named_or_changes_nothing():
    folder, texts = saved(taught=examples(30)), ["good", "bad"]
    expected = load_model(folder).predict_proba(texts)
    for file in set(folder.iterdir()) - {folder / "README.md"}:
        content = file.read_bytes()
        for place in range(0, len(content), 7 if file.name == "manifest.json" else len(content) // 3):
            file.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
            try:
                np.testing.assert_array_equal(load_model(folder).predict_proba(texts), expected)
            except InputError as error:
                assert "damaged" in str(error)
        file.write_bytes(content)


@pytest.mark.parametrize("classifier", ["svm", "xgboost"])
@pytest.mark.parametrize("labels", [("negative", "positive"), ("negative", "neutral", "positive")])
def test_the_other_tfidf_classifiers(classifier, labels):
    assert accuracy(saved(taught=examples(150, labels=labels), classifier=classifier), labels=labels) > 0.8


@pytest.mark.parametrize("language", ["zh", "ar"])
@pytest.mark.parametrize("student", ["tfidf", "gru", "gru without embeddings"])
def test_a_script_that_the_encoder_never_met_is_learned_and_exported(student, language, tiny):
    name = student.split()[0]
    options = tiny.get(name, {}) | ({"embeddings": "none"} if "without" in student else {})
    folder = saved(name, examples(150, language=language), **options)
    assert accuracy(folder, language=language) > 0.9
    assert export(folder, Path("exported")).attrs["summary"]["largest_difference"] < 1e-4


@pytest.mark.parametrize("family", ["distilbert", "roberta"])
def test_bert_starts_from_other_families_and_from_a_classifier_with_other_labels(family, tmp_path):
    encoder = tiny_classifier(tmp_path / "encoder", labels=tuple("abcde"), family=family)
    taught = replace(examples(30, labels=("negative", "positive")), hints=np.empty((30, 0)))
    folder = saved("bert", taught, encoder=str(encoder), epochs=1)
    assert export(folder, Path("exported")).attrs["summary"]["largest_difference"] < 1e-4


def test_an_export_that_disagrees_with_its_model_is_not_kept(monkeypatch):
    folder = saved()
    monkeypatch.setattr(export_module, "run_export", lambda folder, texts: np.full((len(texts), 3), 1 / 3))
    with pytest.raises(SentivoteError, match="differ"):
        export(folder, Path("exported"))
    assert list(Path().iterdir()) == [folder]


@pytest.mark.parametrize("name", ["gru", "bert"])
def test_a_neural_student_goes_on_from_its_checkpoint(name, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    taught, options = examples(30), {name: tiny[name] | {"epochs": 1}}
    first = TrainedStudent.fit(make_student(name, options), taught, tmp_path)
    monkeypatch.setattr(loop, "_backward", None)
    again = TrainedStudent.fit(make_student(name, options), taught, tmp_path)
    np.testing.assert_array_equal(again.predict_proba(taught.texts), first.predict_proba(taught.texts))
