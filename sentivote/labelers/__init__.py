"""Labelers: text in, vote out."""

from collections.abc import Mapping
from typing import Any

from sentivote import plugins
from sentivote.errors import InputError
from sentivote.labelers.base import Labeler
from sentivote.settings import checked


def make_labeler(
    spec: str, options: Mapping[str, Mapping[str, Any]] | None = None, full_precision: bool = False
) -> Labeler:
    """The labeler for `spec` ("vader", "hf:MODEL"), with the options given for its family or for it alone."""
    family, _, argument = spec.partition(":")
    labeler_class: type[Labeler] = plugins.LABELERS.load(family)
    if labeler_class.needs_argument != bool(argument):
        form = f"{family}:MODEL" if labeler_class.needs_argument else family
        raise InputError(f"The labeler '{spec}' should be written as '{form}'.")
    options = options or {}
    values = {**options.get(family, {}), **options.get(spec, {})}
    if full_precision and "full_precision" in labeler_class.Settings.model_fields:
        values["full_precision"] = True
    return labeler_class(argument, checked(labeler_class.Settings, values, spec))
