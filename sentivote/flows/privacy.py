"""Keeps reviews out of the errors that Prefect stores."""

import sqlite3
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from sentivote.errors import SentivoteError, full_message


@contextmanager
def errors_without_texts() -> Iterator[None]:
    """For the body of a flow. Whatever might quote a user's file goes to standard error alone."""
    try:
        yield
    except SentivoteError as error:
        if error.cells:
            sys.stderr.write(f"sentivote: {full_message(error)}\n")
        error.cells, error.__notes__ = "", []
        raise error from None  # Prefect's log would show its cause too
    except (OSError, sqlite3.OperationalError) as error:  # these name only files and tables
        raise error from None
    except Exception as error:
        traceback.print_exception(error)
        raise SentivoteError(
            f"An unexpected {type(error).__name__} stopped the work. Its details are on standard error."
        ) from None
