import json
import shutil

import numpy as np
import pytest

from sentivote import InputError
from sentivote.inference import Classifier, embed, softmax
from sentivote.labelers import make_labeler, mdeberta
from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE
from tests.tiny_models import tiny_classifier, tiny_encoder, tiny_head, tiny_nli

TEXTS = ["good product", "not very good", "awful", "it was fine but broke", "love the quality"]
STARS = ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]


def scores_of(labeler):
    return np.array([vote.scores for vote in labeler.ask(TEXTS, ["en"] * len(TEXTS))])


@pytest.mark.parametrize(
    ("names", "in_order", "classes"),
    [
        (["POSITIVE", "NEGATIVE"], [1, 0], [0, 2]),
        (["positive", "neutral", "negative"], [2, 1, 0], [0, 1, 2]),
        (["NEG", "POS", "NEU"], [0, 2, 1], [0, 1, 2]),
        (STARS[::-1], [4, 3, 2, 1, 0], [0, 0, 1, 2, 2]),
        (
            ["Negative", "Very Negative", "Neutral", "Positive", "very_positive"],
            [1, 0, 2, 3, 4],
            [0, 0, 1, 2, 2],
        ),
    ],
)
def test_scores_run_from_negative_to_positive(tmp_path, names, in_order, classes):
    folder = tiny_classifier(tmp_path, names)
    labeler = make_labeler(f"hf:{folder}")
    assert labeler.voter.score_names == tuple(names[column] for column in in_order)
    assert labeler.voter.score_classes == tuple(classes)
    assert set(labeler.voter.classes) == set(classes)
    assert scores_of(labeler) == pytest.approx(softmax(Classifier(folder).logits(TEXTS))[:, in_order])


def test_the_label_is_the_class_with_the_most_probability_over_all_its_stars(tmp_path):
    labeler = make_labeler(f"hf:{tiny_classifier(tmp_path, STARS)}")
    for vote in labeler.ask(TEXTS, ["en"] * len(TEXTS)):
        totals = {NEGATIVE: sum(vote.scores[:2]), NEUTRAL: vote.scores[2], POSITIVE: sum(vote.scores[3:])}
        assert vote.label == max(totals, key=totals.get)


def test_nameless_classes_are_refused_until_they_are_mapped(tmp_path):
    spec = f"hf:{tiny_classifier(tmp_path, ['LABEL_0', 'LABEL_1', 'LABEL_2'])}"
    for classes in ["", "negative,positive", "negative,sad,positive", "neutral,positive,positive"]:
        with pytest.raises(InputError, match=r"LABEL_0, LABEL_1, LABEL_2.*classes=negative,neutral,positive"):
            make_labeler(spec, {spec: {"classes": classes}})
    forwards = make_labeler(spec, {spec: {"classes": "negative,neutral,positive"}})
    backwards = make_labeler(spec, {spec: {"classes": ["positive", "neutral", "negative"]}})
    assert scores_of(forwards) == pytest.approx(scores_of(backwards)[:, ::-1])
    assert forwards.fingerprint != backwards.fingerprint


def test_the_fingerprint_follows_the_weights_and_precision_not_the_path(tmp_path):
    folder = tiny_classifier(tmp_path / "model")
    first = make_labeler(f"hf:{folder}")
    first_scores = scores_of(first)
    assert make_labeler(f"hf:{shutil.copytree(folder, tmp_path / 'copy')}").fingerprint == first.fingerprint
    assert make_labeler(f"hf:{folder}", {"hf": {"languages": "de"}}).fingerprint == first.fingerprint
    assert make_labeler(f"hf:{folder}", full_precision=True).fingerprint != first.fingerprint
    retrained = make_labeler(f"hf:{tiny_classifier(folder, seed=1)}")
    assert retrained.fingerprint != first.fingerprint
    assert scores_of(retrained) != pytest.approx(first_scores, abs=0.01)


@pytest.mark.parametrize(
    ("card", "setting", "languages"),
    [
        ("---\nlanguage: [de, no, pt-BR]\n---\n", (), {"de", "no", "pt"}),
        ("---\nlanguage: fr\n---\n", (), {"fr"}),
        ("---\nlanguage: [en, multilingual]\n---\n", (), None),
        ("---\nlanguage: [\n---\n", (), None),
        ("No metadata", (), None),
        ("---\nlanguage: fr\n---\n", "de,it", {"de", "it"}),
        ("---\nlanguage: fr\n---\n", "any", None),
    ],
)
def test_languages_come_from_the_card_unless_set(tmp_path, card, setting, languages):
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "negative", "1": "positive"}}))
    (tmp_path / "README.md").write_text(card)
    assert make_labeler(f"hf:{tmp_path}", {"hf": {"languages": setting}}).languages == languages


def test_a_model_with_no_trained_classifier_is_refused_before_any_vote(tmp_path):
    labeler = make_labeler(f"hf:{tiny_encoder(tmp_path)}", {"hf": {"classes": "negative,positive"}})
    with pytest.raises(InputError, match="no trained weights for classifier"):
        labeler.check_ready()


def test_zero_shot_scores_are_those_of_the_pipeline(tmp_path):
    from transformers import pipeline

    folder = tiny_nli(tmp_path, ["contradiction", "neutral", "entailment"])
    hypotheses = {"negative": "It is bad.", "neutral": "It is ok.", "positive": "It is very good."}
    labeler = make_labeler(f"nli:{folder}", {"nli": hypotheses}, full_precision=True)
    results = pipeline("zero-shot-classification", str(folder))(
        TEXTS, list(hypotheses.values()), hypothesis_template="{}"
    )
    expected = [
        [result["scores"][result["labels"].index(h)] for h in hypotheses.values()] for result in results
    ]
    assert scores_of(labeler) == pytest.approx(np.array(expected), abs=1e-5)
    assert labeler.fingerprint != make_labeler(f"nli:{folder}", full_precision=True).fingerprint


def test_zero_shot_needs_to_know_which_class_is_entailment(tmp_path):
    spec = f"nli:{tiny_nli(tmp_path, ['LABEL_0', 'LABEL_1'])}"
    for setting in ({}, {"entailment": 2}):
        with pytest.raises(InputError, match="entailment=0"):
            make_labeler(spec, {spec: setting})
    first, second = (make_labeler(spec, {spec: {"entailment": output}}) for output in (0, 1))
    assert first.fingerprint != second.fingerprint


def test_mdeberta_reads_one_statement_in_the_languages_that_the_classifier_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(
        mdeberta, "MODEL", str(tiny_nli(tmp_path, ("entailment", "neutral", "contradiction")))
    )
    labeler = make_labeler("mdeberta")
    assert labeler.voter.name == "mdeberta"
    assert [labeler.knows(code) for code in ("tr", "zh-Hant", "en", "und")] == [True, True, False, False]
    assert make_labeler("mdeberta", {"mdeberta": {"languages": "any"}}).knows("en")
    assert scores_of(labeler) == pytest.approx(softmax(labeler.model.run(TEXTS)[0])[:, ::-1])


def test_the_encoders_votes_carry_the_vectors_that_its_head_read(tmp_path):
    labeler = make_labeler("encoder", {"encoder": {"head": tiny_head(tmp_path)}})
    vectors = np.array([np.frombuffer(vote.vector, np.int8) for vote in labeler.ask(TEXTS, ["en"] * 5)])
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert (unit * embed(tmp_path, TEXTS)).sum(axis=1).min() > 0.999
    assert scores_of(labeler) == pytest.approx(softmax(labeler.head.logits(vectors, TEXTS)))
    with pytest.raises(InputError, match="is not a head"):
        make_labeler("encoder", {"encoder": {"head": tmp_path / "config.json"}})
