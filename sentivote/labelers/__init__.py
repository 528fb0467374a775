"""Labelers: text in, vote out."""

from collections.abc import Mapping
from typing import Any

from sentivote import plugins
from sentivote.errors import InputError
from sentivote.labelers.base import Labeler
from sentivote.settings import checked

DEFAULT_PANEL = (
    "vader",
    "hf:nlptown/bert-base-multilingual-uncased-sentiment",
    "nli:MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
)

BUILT_IN = {
    "vader": "sentivote.labelers.vader:Vader",
    "vader-paper": "sentivote.labelers.vader_paper:PaperVader",
    "textblob": "sentivote.labelers.textblob:TextBlob",
    "afinn": "sentivote.labelers.afinn:Afinn",
    "hf": "sentivote.labelers.hf:Classifier",
    "nli": "sentivote.labelers.nli:ZeroShot",
    "google": "sentivote.labelers.cloud.google:Google",
    "amazon": "sentivote.labelers.cloud.amazon:Amazon",
    "watson": "sentivote.labelers.cloud.watson:Watson",
    "azure": "sentivote.labelers.cloud.azure:Azure",
    "llm": "sentivote.labelers.cloud.llm:Llm",
    "mock-google": "sentivote.emulator.mocks:MockGoogle",
    "mock-amazon": "sentivote.emulator.mocks:MockAmazon",
    "mock-watson": "sentivote.emulator.mocks:MockWatson",
    "mock-azure": "sentivote.emulator.mocks:MockAzure",
}


def make_labeler(
    spec: str, options: Mapping[str, Mapping[str, Any]] | None = None, full_precision: bool = False
) -> Labeler:
    """The labeler for `spec` ("vader", "hf:MODEL"), with the options given for its family or for it alone."""
    family, _, argument = spec.partition(":")
    labeler_class: type[Labeler] = plugins.find("labeler", family, BUILT_IN, "sentivote.labelers")
    if labeler_class.needs_argument != bool(argument):
        form = f"{family}:MODEL" if labeler_class.needs_argument else family
        raise InputError(f"The labeler '{spec}' should be written as '{form}'.")
    options = options or {}
    values = {**options.get(family, {}), **options.get(spec, {})}
    if full_precision and "full_precision" in labeler_class.Settings.model_fields:
        values["full_precision"] = True
    return labeler_class(argument, checked(labeler_class.Settings, values, spec))
