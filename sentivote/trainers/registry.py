"""The students by name."""

from collections.abc import Mapping
from typing import Any

from sentivote import plugins
from sentivote.sentiment import ALL_CLASSES
from sentivote.settings import checked
from sentivote.trainers.base import Student

DEFAULT_STUDENT = "gru"

BUILT_IN = {
    "tfidf": "sentivote.trainers.tfidf:Tfidf",
    "rnn": "sentivote.trainers.recurrent:Rnn",
    "gru": "sentivote.trainers.recurrent:Gru",
    "lstm": "sentivote.trainers.recurrent:Lstm",
    "bert": "sentivote.trainers.bert:Bert",
    "lasso-vote": "sentivote.trainers.ensembles.lasso_vote:LassoVote",
    "sbert-wgan": "sentivote.trainers.ensembles.sbert_wgan:SbertWgan",
    "multi-view": "sentivote.trainers.ensembles.multi_view:MultiView",
}


def make_student(
    name: str,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    classes: tuple[int, ...] = ALL_CLASSES,
    seed: int = 0,
) -> Student:
    """An untrained student, with the options that stand under its name."""
    student_class: type[Student] = plugins.find("student", name, BUILT_IN, "sentivote.students")
    values = (options or {}).get(name, {})
    return student_class(name, checked(student_class.Settings, values, name), classes, seed)
