"""Students: small models that learn from labelled texts, and score new ones."""

from sentivote.trainers.model import Model, load_model
from sentivote.trainers.registry import BUILT_IN, DEFAULT_STUDENT, make_student

__all__ = ["BUILT_IN", "DEFAULT_STUDENT", "Model", "load_model", "make_student"]
