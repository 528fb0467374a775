"""Errors meant for users. Each message says what was wrong, where, and what to do."""

from importlib import import_module
from types import ModuleType


class SentivoteError(Exception):
    """The work could not be finished; nothing stored so far is lost.

    Prefect stores messages, so a message quotes nothing from a user's file. A sentence that does goes in
    `cells`, which tracebacks and the command line show after the message.
    """

    def __init__(self, message: str, *, cells: str = "") -> None:
        super().__init__(message)
        self.cells = cells
        if cells:
            self.add_note(cells)


def full_message(error: BaseException) -> str:
    """The message with the cells that it is about, for the user's own screen."""
    return f"{error} {getattr(error, 'cells', '')}".rstrip()


class InputError(SentivoteError, ValueError):
    """Bad input or settings, found before anything was spent."""


class RunRefused(InputError):
    """The votes show a fault in a run's input, so the same run would be refused again."""


def import_extra(module: str, extra: str, needed_by: str) -> ModuleType:
    """Import a library that comes with one of our extras, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{needed_by} needs the '{extra}' extra. "
            f'In your clone of sentivote, run: pip install ".[{extra}]"'
        ) from error
