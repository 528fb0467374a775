"""A disk that takes no more gives a message, and leaves no part of the output behind."""

from contextlib import contextmanager
from pathlib import Path

import pytest

import sentivote
from sentivote import InputError, SentivoteError
from sentivote.trainers import loop
from tests.made_up import reviews, tiny_options
from tests.scripted import label, planted

resource = pytest.importorskip("resource")


@contextmanager
def refused_beyond(size):
    """The system refuses to let any file grow past `size`, and the block must say so."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(SentivoteError, match=r"could not be written.*space") as caught:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert not isinstance(caught.value, InputError)
    assert not list(Path().rglob(".draft-*"))


@pytest.mark.parametrize("size", [100, 5000], ids=["tokenizer", "weights"])
def test_train_and_export(size):
    with refused_beyond(size):
        sentivote.train(reviews(60), out="model", student="tfidf")
    assert not Path("model").exists()
    sentivote.train(reviews(60), out="model", student="tfidf")
    with refused_beyond(size):
        sentivote.export("model", "exported")
    assert list(Path().iterdir()) == [Path("model")]


def test_a_checkpoint(monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    with refused_beyond(5000):
        sentivote.train(reviews(30), out="model", student="gru", options=tiny_options("none"))


@pytest.mark.usefixtures("scripted")
def test_the_review_sheet_and_the_report():
    label(planted(1500), ask_all=True)
    with refused_beyond(40_000):  # the ledger needs 32 kB to be read
        sentivote.review_export("sheet.xlsx", random=1000)
    with refused_beyond(40_000):
        sentivote.report(out="report.html")
    assert list(Path().iterdir()) == [Path(".sentivote")]
