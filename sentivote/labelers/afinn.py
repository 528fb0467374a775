"""AFINN (Nielsen 2011): the sum of the scores of a text's words and phrases."""

import math
import re
from functools import cache
from importlib.resources import files

import afinn

from sentivote.labelers.lexicon import Lexicon


class Afinn(Lexicon):
    name = "afinn"
    library = "afinn"
    seconds_per_text = 0.00001

    def polarity(self, text: str) -> float | None:
        scores, terms = _word_list()
        found = [scores[term] for term in terms.findall(text.lower()) if term in scores]
        return squashed(sum(found)) if found else None


@cache
def _word_list() -> tuple[dict[str, int], re.Pattern[str]]:
    """The scores, and a pattern of the phrases or any word. The library's tries 3,382 entries on each."""
    scores = afinn.Afinn.read_word_file(str(files(afinn) / "data" / "AFINN-en-165.txt"))
    phrases = afinn.Afinn.regex_from_tokens([term for term in scores if not term.isalnum()], capture=False)
    return scores, re.compile(rf"{phrases}|\w+")


def squashed(total: float) -> float:
    """A sum of word scores as a polarity, by VADER's formula."""
    return round(total / math.sqrt(total * total + 15), 4)
