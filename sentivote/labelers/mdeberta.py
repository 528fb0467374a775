"""`mdeberta`: asks a multilingual entailment model whether a review is positive.

It is the encoder's second opinion in the languages that the default panel's classifier was not tuned on.
One statement does as well there as one for each label, in a third of the time.
"""

from sentivote.inference import Task
from sentivote.labelers.transformer import NLPTOWN_LANGUAGES, Transformer, TransformerOptions
from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE, UNKNOWN_LANGUAGE

MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
_LABELS = {"contradiction": NEGATIVE, "neutral": NEUTRAL, "entailment": POSITIVE}


class MDeberta(Transformer):
    Settings = TransformerOptions
    needs_argument = False

    def __init__(self, argument: str, options: TransformerOptions) -> None:
        super().__init__(MODEL, options)
        names = self.checkpoint.class_names()
        outputs = [(names.index(name), name, label) for name, label in _LABELS.items()]
        self._set_up("mdeberta", Task(("This review is positive.",), entailment=None), outputs)

    def knows(self, language: str) -> bool:
        if self.options.languages:
            return super().knows(language)
        return language not in (*NLPTOWN_LANGUAGES, UNKNOWN_LANGUAGE)
