"""What a review says once the traces of its web page are gone."""

import html
import re

PLAIN_QUOTES = str.maketrans("‘’‚ʼ´“”„", "'''''\"\"\"")
_CURLY_QUOTE = re.compile("[‘’‚ʼ´“”„]")
_SYLLABLE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]")
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, the "&not" of "cheap&not good" would be one
# Known tags only, so that "<3", "a < b" and "<very bad>" stay as they were written.
TAG = re.compile(
    r"</?(?:a|b|blockquote|br|div|em|font|h[1-6]|hr|i|img|li|ol|p|script|span|strong|style|table|td|tr|u|ul)"
    r"(?:\s+[\w-]+\s*=[^<>]{0,500})?\s*/?>",
    re.IGNORECASE,
)


def clean(text: str) -> str:
    """`text` without HTML tags, entities, curly quotes and extra spaces. Every word stays."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text:
        text = TAG.sub(" ", text)
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()  # tokenizers refuse a lone surrogate
        text = _CURLY_QUOTE.sub(lambda quote: quote[0].translate(PLAIN_QUOTES), text)
    return " ".join(text.split())


def start_and_end(text: str, limit: int, gap: str = " ") -> str:
    """At most `limit` characters of `text`. Its middle goes, since a verdict stands first or last."""
    if len(text) <= limit:
        return text
    half = (limit - len(gap)) // 2
    return text[:half] + gap + text[-half:]


def letter_count(text: str) -> int:
    """The text's length in letters, where a Chinese, Japanese or Korean character stands for three."""
    return len(text) if text.isascii() else len(text) + 2 * len(_SYLLABLE.findall(text))
