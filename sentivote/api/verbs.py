"""What makes a function a verb: its options as keywords, and a table with a summary as its result."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar

import pandas as pd

from sentivote.errors import InputError
from sentivote.options import default_of, options_of
from sentivote.settings import load_settings

Result = TypeVar("Result")


def verb(function: Callable[..., Result], name: str = "") -> Callable[..., Result]:
    """Put the verb's options in the place of the function's `settings`, in its signature and its docstring.

    A parameter of the function's own outranks the option of the same name.
    """
    name = name or function.__name__
    signature = inspect.signature(function)
    parameters = {key: value for key, value in signature.parameters.items() if key != "settings"}
    options = {field.name: field for field in options_of(name) if field.name not in parameters}
    for key, field in options.items():
        parameters[key] = inspect.Parameter(
            key, inspect.Parameter.KEYWORD_ONLY, default=default_of(field), annotation=field.type
        )

    @wraps(function)
    def with_options(*arguments: Any, **keywords: Any) -> Result:
        for key in keywords.keys() - parameters.keys():
            raise InputError(f"{name} has no option '{key}'. Its options: {', '.join(parameters)}.")
        given = {key: keywords.pop(key) for key in options if key in keywords}
        return function(*arguments, **keywords, settings=load_settings(**given))

    with_options.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    described = (f"{key}: {field.metadata['help']}." for key, field in options.items())
    with_options.__doc__ = "\n".join([inspect.getdoc(function) or "", *described])
    return with_options


def with_summary(table: pd.DataFrame, summary: Mapping[str, Any], given: object = None) -> pd.DataFrame:
    """A verb's result. It takes the index of a DataFrame or Series `given`, so that the two line up."""
    if isinstance(given, pd.DataFrame | pd.Series) and len(given) == len(table):
        table.index = given.index
    table.attrs["summary"] = summary
    return table
