import pytest

from sentivote.labelers import make_labeler
from sentivote.votes import Failure, Vote
from tests.cloud import FOUR, adapter, ask, reviews


@pytest.mark.parametrize("name", FOUR)
def test_a_mock_votes_like_the_emulator_under_a_name_of_its_own(name, request):
    mock, real = make_labeler(f"mock-{name}"), adapter(name)
    request.getfixturevalue("server")
    texts = [*reviews(12), "Great colour, awful smell"]
    assert ask(mock, texts) == ask(adapter(name), texts)
    assert (mock.simulated, mock.voter.kind) == (True, f"mock-{name}")
    assert len({mock.fingerprint, real.fingerprint, adapter(name).fingerprint}) == 3


def test_each_mock_makes_mistakes_and_failures_of_its_own():
    texts, labels, reasons = reviews(300), set(), set()
    for name in FOUR:
        failing = make_labeler(f"mock-{name}", {f"mock-{name}": {"failure_rate": 0.2}})
        answers = ask(failing, texts)
        assert answers == ask(failing, texts[::-1])[::-1]
        assert 35 < sum(isinstance(answer, Failure) for answer in answers) < 85
        reasons.add(frozenset(answer for answer in answers if not isinstance(answer, Vote)))
        labels.add(tuple(vote.label for vote in ask(make_labeler(f"mock-{name}"), texts)))
    assert len(labels) == len(reasons) == 4
