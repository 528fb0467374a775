"""What every labeler must do. The services answer through their SDKs, from the emulators."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentivote import InputError
from sentivote.emulator import Emulator
from sentivote.labelers import make_labeler
from sentivote.votes import Abstention, Vote
from tests.tiny_models import tiny_classifier, tiny_head, tiny_nli

TEXTS = ["Great lamp, I love it", "Terrible and ugly", "Good but slow", "Ok", "good " * 300, "Bad lamp"]


OFFLINE = ["vader", "vader-paper", "textblob", "afinn", "hf", "nli", "encoder"]
VENDORS = ["google", "amazon", "watson", "azure"]
MOCKS = [f"mock-{vendor}" for vendor in VENDORS]
OPTIONS = {"llm": {"price": 1}}

offline = pytest.mark.parametrize("spec", OFFLINE, indirect=True)
free = pytest.mark.parametrize("spec", OFFLINE + MOCKS, indirect=True)
every = pytest.mark.parametrize("spec", [*OFFLINE, *MOCKS, *VENDORS, "llm:any"], indirect=True)


@pytest.fixture(scope="module", autouse=True)
def emulators():
    with Emulator() as emulator, pytest.MonkeyPatch.context() as patch:
        for name, value in emulator.environment().items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    OPTIONS["encoder"] = {"head": tiny_head(folder / "encoder")}
    return {"hf": f"hf:{tiny_classifier(folder / 'hf')}", "nli": f"nli:{tiny_nli(folder / 'nli')}"}


@pytest.fixture(scope="module")
def spec(request, models):
    return models.get(request.param, request.param)


@pytest.fixture(scope="module")
def labeler(spec):
    return make_labeler(spec, OPTIONS)


def ask(labeler, texts):
    return labeler.ask(texts, ["en"] * len(texts))


def assert_same(answers, others):
    for answer, other in zip(answers, others, strict=True):
        if isinstance(answer, Vote):
            assert (answer.label, answer.cut) == (other.label, other.cut)
            assert answer.scores == pytest.approx(other.scores, abs=1e-6, nan_ok=True)
        else:
            assert answer == other


@free
def test_it_goes_by_the_name_that_was_typed(labeler, spec):
    assert labeler.voter.name == labeler.voter.kind == spec


@every
def test_its_fingerprint_is_the_same_each_time(labeler, spec):
    assert labeler.fingerprint == make_labeler(spec, OPTIONS).fingerprint


@every
@settings(max_examples=15)
@given(st.lists(st.text(st.characters(), min_size=1).filter(str.strip), max_size=5))
def test_any_texts_get_answers_that_fit_the_voter(labeler, texts):
    answers, voter = ask(labeler, texts), labeler.voter
    assert len(answers) == len(texts)
    for vote in (answer for answer in answers if not isinstance(answer, Abstention)):
        assert vote.label in voter.classes
        assert len(vote.scores) == len(voter.score_names)
        assert voter.scale != "polarity" or -1 <= vote.scores[0] <= 1
        assert voter.scale != "probability" or sum(vote.scores) == pytest.approx(1, abs=0.02)


@every
def test_an_answer_owes_nothing_to_its_neighbours(labeler):
    alone = [ask(labeler, [text])[0] for text in TEXTS]
    assert_same(ask(labeler, TEXTS), alone)
    assert_same(ask(labeler, TEXTS[::-1]), alone[::-1])


@free
def test_it_can_be_sent_to_a_worker_and_asked_from_threads(labeler):
    expected = ask(labeler, TEXTS)
    pickled = pickle.dumps(labeler)
    assert len(pickled) < 5000
    with ThreadPoolExecutor(3) as pool:
        for answers in pool.map(ask, [pickle.loads(pickled)] * 3, [TEXTS] * 3):
            assert answers == expected


@every
def test_stored_votes_keep_their_labels(labeler):
    votes = [answer for answer in ask(labeler, TEXTS) if isinstance(answer, Vote)]
    labels, scores = np.array([vote.label for vote in votes], np.int8), np.array([v.scores for v in votes])
    assert (labeler.relabel(labels, scores) == labels).all()


@offline
def test_markup_and_curly_quotes_change_nothing(labeler):
    assert_same(
        ask(labeler, ["Fine<br />Thanks &amp; bye", "The zip isn’t good."]),
        ask(labeler, ["Fine Thanks & bye", "The zip isn't good."]),
    )
    assert isinstance(ask(labeler, ["<br />"])[0], Abstention)


@offline
def test_opposite_emoji_get_different_answers(labeler):
    up, down = ask(labeler, ["👍", "👎"])
    assert up.scores != down.scores


@offline
def test_a_huge_review_is_cut_but_both_its_ends_are_seen(labeler):
    middle = " lamp" * 50_000 + " "
    plain, other_start, other_end = ask(
        labeler, [f"good{middle}good", f"awful{middle}good", f"good{middle}awful"]
    )
    assert plain.cut
    assert other_start.scores != plain.scores != other_end.scores


@offline
def test_a_flood_of_emoji_leaves_the_words_and_the_neighbours_alone(labeler):
    answers = ask(labeler, ["Bad", "Nice lamp" + "🦄" * 5000, "Good"])
    assert_same(answers, ask(labeler, ["Bad", "Nice lamp", "Good"]))
    assert not answers[1].cut


@every
def test_a_misspelt_setting_is_refused(spec):
    with pytest.raises(InputError, match="no setting 'postive'"):
        make_labeler(spec, OPTIONS | {spec: {"postive": 0.3}})
