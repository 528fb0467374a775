"""The students by name."""

from collections.abc import Mapping
from typing import Any

from sentivote import plugins
from sentivote.sentiment import ALL_CLASSES
from sentivote.settings import checked
from sentivote.trainers.base import Student


def make_student(
    name: str,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    classes: tuple[int, ...] = ALL_CLASSES,
    seed: int = 0,
) -> Student:
    """An untrained student, with the options that stand under its name."""
    student_class: type[Student] = plugins.STUDENTS.load(name)
    values = (options or {}).get(name, {})
    return student_class(name, checked(student_class.Settings, values, name), classes, seed)
