"""Keeps reviews out of the messages that Prefect stores."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sentivote.errors import InputError

# Messages quote cells as Python does. A quotation with a space in it may be a review; our commands are not.
_QUOTATION = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*\1""")


def _unless_prose(quotation: re.Match[str]) -> str:
    quoted = quotation[0][1:-1]
    is_name = quoted.startswith("sentivote ") or (quoted.isascii() and " " not in quoted)
    return quotation[0] if is_name else "'...'"


@contextmanager
def errors_without_texts() -> Iterator[None]:
    """For flows that read files. The whole message goes to standard error alone."""
    try:
        yield
    except InputError as error:
        message = _QUOTATION.sub(_unless_prose, str(error))
        if message != str(error):
            sys.stderr.write(f"sentivote: {error}\n")
        raise InputError(message) from None
