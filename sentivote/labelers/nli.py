"""`nli:MODEL`: asks an entailment model which of three statements follows from a review."""

from typing import Annotated

from pydantic import Field, StringConstraints

from sentivote.errors import InputError
from sentivote.inference import Task
from sentivote.labelers.transformer import Transformer, TransformerOptions
from sentivote.sentiment import LABELS

Hypothesis = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class ZeroShotOptions(TransformerOptions):
    negative: Hypothesis = "This review is negative."
    neutral: Hypothesis = "The sentiment is neutral."
    positive: Hypothesis = "This review is positive."
    entailment: int | None = Field(None, ge=0)  # which output means entailment, counted from 0


class ZeroShot(Transformer):
    Settings = ZeroShotOptions
    batch_size = 512

    def __init__(self, argument: str, options: ZeroShotOptions) -> None:
        super().__init__(argument, options)
        task = Task((options.negative, options.neutral, options.positive), self._entailment())
        self._set_up("nli", task, [(label, name, label) for label, name in enumerate(LABELS)])

    def _entailment(self) -> int:
        names = self.checkpoint.class_names()
        output = self.options.entailment
        if output is None:
            output = next((i for i, name in enumerate(names) if name.lower().startswith("entail")), None)
        if output is None or output >= len(names):
            spec = f"nli:{self.argument}"
            raise InputError(
                f"The classes of {spec} are called {', '.join(names)}; which is entailment is unknown. "
                f"For a sentiment classifier, write hf:{self.argument}. Otherwise give its number, from 0 to "
                f"{len(names) - 1}: --set {spec}.entailment=0"
            )
        return output
