"""`hf:MODEL`: a sentiment classifier from the Hugging Face hub or a folder."""

import re

import numpy as np

from sentivote.errors import InputError
from sentivote.inference import Task
from sentivote.labelers.transformer import Transformer, TransformerOptions
from sentivote.sentiment import NEGATIVE, POSITIVE, star_labels
from sentivote.settings import Names

_STARS_OF_NAME = {
    "very negative": 1, "negative": 2, "neg": 2, "neutral": 3, "neu": 3, "mixed": 3, "positive": 4, "pos": 4,
    "very positive": 5,
}  # fmt: skip


class ClassifierOptions(TransformerOptions):
    classes: Names = ()  # what each output means, in the model's order


class Classifier(Transformer):
    Settings = ClassifierOptions

    def __init__(self, argument: str, options: ClassifierOptions) -> None:
        super().__init__(argument, options)
        names = self.checkpoint.class_names()
        stars = np.array([_stars(meaning, len(names)) for meaning in options.classes or names])
        labels = star_labels(stars).tolist()
        if len(stars) != len(names) or np.isnan(stars).any() or not {NEGATIVE, POSITIVE} <= set(labels):
            raise self._unmapped(names)
        order = stars.argsort(kind="stable").tolist()
        self._set_up("hf", Task(), [(column, names[column], labels[column]) for column in order])

    def _unmapped(self, names: list[str]) -> InputError:
        spec = f"hf:{self.argument}"
        if len(names) == 1:
            return InputError(f"{spec} gives one number, not classes. Choose a model that has classes.")
        side = len(names) // 2
        example = ",".join(["negative"] * side + ["neutral"] * (len(names) % 2) + ["positive"] * side)
        problem = f"'{','.join(self.options.classes)}' does not map them" if self.options.classes else None
        return InputError(
            f"The classes of {spec} are called {', '.join(names)}; {problem or 'their meaning is unknown'}. "
            f"Look them up on the model's card, and name all {len(names)} in that order as negative, neutral "
            f"or positive. For example: --set {spec}.classes={example}"
        )


def _stars(name: str, classes: int) -> float:
    """Where a class stands on the scale of 1 to 5; NaN if its name does not say."""
    words = re.sub(r"[\s_-]+", " ", name.partition("(")[0]).strip().lower()
    if classes == 5 and (stars := re.fullmatch(r"([1-5]) ?stars?", words)):
        return int(stars[1])
    return _STARS_OF_NAME.get(words, np.nan)
