"""Sentiment labels by vote, and small models trained on them."""

from importlib import import_module
from typing import Any

from sentivote.errors import InputError, SentivoteError

__version__ = "0.2.0"

# Verbs load on first use, so that importing the package costs nothing.
_MODULE_OF_VERB = {
    "label": "labeling",
    "quote": "labeling",
    "retry": "labeling",
    "status": "status",
    "forget": "forgetting",
    "schedule": "scheduling",
    "fuse": "fusing",
    "evaluate": "evaluating",
    "train": "students",
    "score": "students",
    "export": "students",
    "report": "reporting",
    "review_export": "reviewing",
    "review_import": "reviewing",
}

__all__ = ["InputError", "SentivoteError"]
__all__ += list(_MODULE_OF_VERB)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF_VERB:
        raise AttributeError(f"module 'sentivote' has no attribute {name!r}")
    return getattr(import_module(f"sentivote.api.{_MODULE_OF_VERB[name]}"), name)


def __dir__() -> list[str]:
    return __all__
