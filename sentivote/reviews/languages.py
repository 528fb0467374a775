"""The language of each review."""

import re
from collections.abc import Iterable

import pycld2

from sentivote.errors import InputError
from sentivote.sentiment import UNKNOWN_LANGUAGE


def detect_languages(texts: Iterable[str], language: str | None = None) -> list[str]:
    """An ISO 639-1 code for each text, or "und" where it is too short to tell."""
    if language is not None:
        code = re.split("[-_]", language.strip().lower())[0]
        if not re.fullmatch("[a-z]{2}", code):
            raise InputError(f"--language {language}: give a two-letter code, such as en.")
        return [code for _ in texts]
    return [_language(text) for text in texts]


def _language(text: str) -> str:
    try:
        code = pycld2.detect(text[:400], isPlainText=True)[2][0][1][:2]
    except pycld2.error:
        return UNKNOWN_LANGUAGE
    return UNKNOWN_LANGUAGE if code in ("un", "xx") else str(code)
