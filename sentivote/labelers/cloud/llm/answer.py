"""The label in a model's words, and its probabilities from the reply's log-probabilities."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate

from sentivote.labelers.cloud.adapter import CODE_OF_LABEL
from sentivote.labelers.cloud.llm.fields import Json
from sentivote.sentiment import ALL_CLASSES
from sentivote.votes import Vote

NO_SCORES = (math.nan,) * len(ALL_CLASSES)

_THOUGHT = re.compile(r".*</(?:think|thinking|thought)>|.*\[/THINK\]|.*final<\|message\|>", re.S)
_OPEN_THOUGHT = re.compile(r"<(?:think|thinking|thought)>|\[THINK\]|<\|channel\|>")
_WORDS = "|".join(CODE_OF_LABEL)
_LABEL = rf"(?<![a-z])(?P<label>{_WORDS})(?![a-z])"
_MARKS = r"""[ \t*_`"']*"""
_KEY = rf"(?:sentiment|label|answer|feeling|classification){_MARKS}[:=]\s*{_MARKS}"
# What may follow a label that stands alone: the end, or a reason that is not itself a label or a score.
_ALONE = (
    rf"(?={_MARKS}(?:$|}}|, *\"\w+\":|(?:[.!\n(–—]|- |,? ?because\b|,? ?since\b)"
    rf"(?!\W*(?:(?:or|{_WORDS})\W*(?:$|\n|or\b|{_WORDS})|[\d.]+%?\)))))"
)
_LEADING = re.compile(rf"\W*(?:json\W*)?(?:(?:overall )?{_KEY})?{_LABEL}{_ALONE}", re.I)
_KEYED = re.compile(f"{_KEY}{_LABEL}{_ALONE}", re.I)
_MENTION = re.compile(_LABEL, re.I)
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|no|non|nor|never|neither|cannot|if|despite|hardly|barely)\b|n['’]t)[^.,;:\n]*$", re.I
)
# In prose, a label counts only where something is said to be it: not in "far from" or "nothing positive".
_ASSERTED_BEFORE = re.compile(
    r"(?:^|[^\w\s]|\n|\b(?:is|it['’]s|as|be|seems|say|so|thus|an?|\w+ly|overall|very))\W*$", re.I
)
_DENIED_AFTER = re.compile(rf"{_MARKS}(?:\?|:{_MARKS}(?:no\b\W*(?:$|\n)|false\b|0\b))", re.I)


def read_vote(content: str, tokens: Sequence[Json], cut_off: bool) -> Vote | None:
    """None unless the answer is one label beyond doubt. `tokens` are the reply's, with log-probabilities."""
    thought = _THOUGHT.match(content)
    answer = content[thought.end() if thought else 0 :].strip()
    found = None if _OPEN_THOUGHT.search(answer) else _find_label(answer, cut_off)
    if found is None:
        return None
    label = _code(found)
    try:
        return Vote(label, _probabilities(tokens, answer, found.start("label"), label))
    except (LookupError, TypeError, ValueError, ArithmeticError):  # odd scores must not cost a paid vote
        return Vote(label, NO_SCORES)


def _code(found: re.Match[str]) -> int:
    return CODE_OF_LABEL[found["label"].lower()]


def _find_label(answer: str, cut_off: bool) -> re.Match[str] | None:
    leading = [match] if (match := _LEADING.match(answer)) else []
    if cut_off:  # the rest may be a thought whose closing tag never came
        return match
    if stated := [*leading, *_KEYED.finditer(answer)]:
        return _if_one_label(stated)
    mentions = [
        mention
        for mention in _MENTION.finditer(answer)
        if not _DENIED_BEFORE.search(answer, max(0, mention.start() - 100), mention.start())
        and not _DENIED_AFTER.match(answer, mention.end())
    ]
    asserted = any(_ASSERTED_BEFORE.search(answer[: mention.start()][-100:]) for mention in mentions)
    return _if_one_label(mentions) if asserted else None


def _if_one_label(found: list[re.Match[str]]) -> re.Match[str] | None:
    return found[0] if len(set(map(_code, found))) == 1 else None


def _probabilities(tokens: Sequence[Json], answer: str, start: int, label: int) -> tuple[float, ...]:
    """The chances of the three labels at the token where the label starts, scaled to sum to one."""
    texts = [token["token"] for token in tokens]
    position = "".join(texts).rindex(answer) + start  # some servers list a thought's tokens too
    chosen = tokens[sum(end <= position for end in accumulate(map(len, texts)))]
    if not chosen["top_logprobs"] or _label_begun_by(chosen["token"]) != label:
        return NO_SCORES
    chances = {token["token"]: math.exp(token["logprob"]) for token in (chosen, *chosen["top_logprobs"])}
    # A label that is not listed is at most as likely as the last that is, and as what they leave.
    unlisted = max(0.0, min(*chances.values(), 1 - sum(chances.values())))
    totals = [
        sum(chance for token, chance in chances.items() if _label_begun_by(token) == code) or unlisted
        for code in ALL_CLASSES
    ]
    return tuple(total / sum(totals) for total in totals)


def _label_begun_by(token: str) -> int | None:
    """Three letters tell the labels apart."""
    letters = re.sub(r"[^a-z]", "", token.lower())
    return next(
        (code for word, code in CODE_OF_LABEL.items() if word.startswith(letters) and letters[2:]), None
    )
