"""Students: small models that learn from labelled texts, and score new ones."""

from sentivote.trainers.base import make_student
from sentivote.trainers.model import TrainedStudent, load_model
