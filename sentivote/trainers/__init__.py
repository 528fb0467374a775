"""Students: small models that learn from labelled texts, and score new ones."""

from sentivote.trainers.model import Model, load_model
from sentivote.trainers.registry import make_student

__all__ = ["Model", "load_model", "make_student"]
