"""A site's own sentences among its reviews: notices, promotion lines, canned replies and placeholders.

Many customers may write the same complaint, and that must never be set aside. So a shared sentence is the
site's only if customers would not write it so: see `_is_the_sites` and `_placeholders`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentivote.reviews.prose import WordLeanings
from sentivote.sentiment import Floats
from sentivote.text import letter_count

_FEWEST_TEXTS, _SMALLEST_SHARE = 5, 0.005
_FEWEST_PLACEHOLDERS = 4
_NEARLY_ALL = 0.9
_MOST_ALONE = 1 / 8  # more often, a sentence by itself is all that customers had to say
_CLEAR_LEANING = 3  # standard deviations
_MOST_LAYERS = 3
_END_CHARACTERS = 1_000

# The fewest letters that make a shared sentence the site's, by what else speaks for that.
_BRACKETED_LETTERS = 12
_ANY_RATING_LETTERS = 18
_PARAGRAPH_LETTERS = 25
_PLACEHOLDER_LETTERS = 30
_REPLY_LETTERS = 60  # in two sentences or more
_CERTAIN_LETTERS = 100

_GAP = re.compile(r"(\s*\n\s*|(?<=[.!?…؟।\])])[ \t]+|(?<=[。！？】）])[ \t]*|[ \t]+(?=[\[(])|(?=[【（]))")
_BRACKETED = re.compile(r"[\[(【（][^\[(【（]*[\])】）]\.?")
_ABOUT_A_REVIEW = re.compile(
    r"(?i)[ck]om+ent|review|re[cz]ens|\btext|yorum|ulasan|коммент|отзыв|评论|评价|コメント|レビュー|리뷰|تعليق"
)
_NOT_LETTERS = re.compile(r"[\W\d]+")


@dataclass(frozen=True)
class SiteText:
    """What to set aside from one column of texts."""

    openings: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    placeholders: tuple[str, ...] = ()

    def extended(self, texts: pd.Series, stars: Floats) -> Self:
        """This, and what more these texts show. `stars` is NaN where a text has no rating."""
        sample = pd.DataFrame({"text": texts.array, "stars": stars})
        found = self
        for _ in range(_MOST_LAYERS):  # a notice may stand before a promotion line
            rest = sample.assign(text=found.remove_from(sample["text"])[0]).query("text != ''")
            openings, endings = (tuple(_shared_ends(rest, at_start)) for at_start in (True, False))
            if not (openings or endings):
                break
            found = replace(found, openings=found.openings + openings, endings=found.endings + endings)
        return replace(found, placeholders=found.placeholders + tuple(_placeholders(rest)))

    def remove_from(self, texts: pd.Series) -> tuple[pd.Series, Counter[str]]:
        """The texts without the site's sentences, and how many texts held each."""
        counts: Counter[str] = Counter()
        for sentence in (*self.openings, *self.endings, *self.placeholders):
            if sentence in self.placeholders:
                rest = texts.mask(texts == sentence, "")
            elif sentence in self.openings:
                rest = texts.str.removeprefix(sentence).str.lstrip()
            else:
                rest = texts.str.removesuffix(sentence).str.rstrip()
            counts[sentence] += int((rest != texts).sum())
            texts = rest
        return texts, +counts


class _Text(NamedTuple):
    """`pieces` are its sentences and the gaps between them in turn, from the end that is looked at."""

    pieces: list[str]
    stars: float


def _shared_ends(sample: pd.DataFrame, at_start: bool) -> Iterator[str]:
    """The site's openings, or its endings."""
    distinct = sample.drop_duplicates("text")
    fewest = max(_FEWEST_TEXTS, _SMALLEST_SHARE * len(distinct))
    # Only texts whose first or last few characters are common need to be split into sentences.
    tips = distinct["text"].str.slice(0, 8) if at_start else distinct["text"].str.slice(-8)
    likely = distinct[tips.map(tips.value_counts()) >= fewest]
    texts = [
        _Text(
            _GAP.split(text[:_END_CHARACTERS]) if at_start else _GAP.split(text[-_END_CHARACTERS:])[::-1],
            stars,
        )
        for text, stars in zip(likely["text"].tolist(), likely["stars"].tolist(), strict=True)
    ]
    texts = [_Text(_from_first_sentence(pieces), stars) for pieces, stars in texts]

    def search(group: list[_Text], depth: int) -> Iterator[str]:
        branches = _branches(group, depth, fewest)
        for branch in branches:
            sharers, last = _as_far_as_shared(branch, depth, fewest)
            pieces = sharers[0].pieces[: last + 1]
            sentence = "".join(pieces if at_start else pieces[::-1]).strip()
            rivals = sum(len(other) >= len(branch) / 3 for other in branches) - 1
            if _is_the_sites(sentence, sharers, last, rivals, sample, at_start):
                yield sentence if at_start else _run_on_words(sharers, last) + sentence
            else:  # several canned replies may share a signature
                yield from search(sharers, last + 2)

    return search(texts, 0)


def _from_first_sentence(pieces: list[str]) -> list[str]:
    return pieces if pieces[0] else pieces[2:]


def _branches(group: list[_Text], depth: int, fewest: float) -> list[list[_Text]]:
    """The texts by their sentence at `depth`, where enough of them go on to say different things."""
    by_sentence = defaultdict(list)
    for text in group:
        if len(text.pieces) > depth + 2:
            by_sentence[tuple(text.pieces[max(depth - 1, 0) : depth + 1])].append(text)
    return [
        branch
        for branch in by_sentence.values()
        if len(branch) >= fewest
        and len({_NOT_LETTERS.sub("", "".join(text.pieces[depth + 1 :])) for text in branch}) >= fewest
    ]


def _as_far_as_shared(group: list[_Text], depth: int, fewest: float) -> tuple[list[_Text], int]:
    """Go on, a sentence at a time, while nearly all the texts agree. A bracket or a line's end stops it."""
    while "\n" not in group[0].pieces[depth + 1] and (depth or not _BRACKETED.fullmatch(group[0].pieces[0])):
        largest = max(_branches(group, depth + 2, fewest), key=len, default=[])
        if len(largest) < _NEARLY_ALL * len(group):
            break
        group, depth = largest, depth + 2
    return group, depth


def _run_on_words(sharers: list[_Text], last: int) -> str:
    """The first sentence of a reply, where it follows reviews that end without a full stop."""
    gap = sharers[0].pieces[last + 1]
    tails = Counter(
        text.pieces[last + 2][capital.start() :]
        for text in sharers
        for capital in re.finditer(r"(?<!\S)\w(?=\S* )", text.pieces[last + 2])
        if capital[0].isupper()
    )
    shared = [tail for tail, count in tails.items() if count >= _NEARLY_ALL * len(sharers)]
    return max(shared, key=len) + gap if shared and "\n" not in gap else ""


def _is_the_sites(
    sentence: str, sharers: list[_Text], last: int, rivals: int, sample: pd.DataFrame, at_start: bool
) -> bool:
    letters, stars = letter_count(sentence), np.array([text.stars for text in sharers])
    is_bracketed = bool(_BRACKETED.fullmatch(sentence))
    if letters < (_BRACKETED_LETTERS if is_bracketed else _ANY_RATING_LETTERS):
        return False
    # A site puts its sentence in one place. Customers put theirs anywhere, and pick among stock phrases.
    holders = sample["text"][sample["text"].str.contains(sentence, regex=False)]
    in_place = holders.str.startswith(sentence) if at_start else holders.str.endswith(sentence)
    if not is_bracketed and (in_place.mean() < 0.8 or (rivals >= 3 and letters < _CERTAIN_LETTERS)):
        return False
    is_common = is_bracketed or len(holders) >= len(sample) / 50
    if is_common and _spans_ratings(stars, sample["stars"].to_numpy()):
        return True

    # The ratings do not vouch for it, so its form must, and nothing may suggest a complaint.
    scores = _word_scores(sentence)
    if (holders == sentence).sum() > max(1, _MOST_ALONE * len(holders)) or sum(scores) < -1:
        return False
    if not at_start and not is_bracketed and letters >= (_REPLY_LETTERS if last else _CERTAIN_LETTERS):
        return True
    if max(scores, default=0) > 2 or (np.isfinite(stars).any() and (stars >= 3.5).mean() < 0.1):
        return is_bracketed and bool(_ABOUT_A_REVIEW.search(sentence))
    if is_bracketed:
        return letters >= _PLACEHOLDER_LETTERS or len(holders) >= len(sample) / 3
    is_paragraph = all(text.pieces[last + 1].count("\n") > 1 for text in sharers)
    return is_paragraph and sentence[-1] in ".。" and letters >= _PARAGRAPH_LETTERS


def _word_scores(text: str) -> list[int]:
    """From -5 to 5, for the words that AFINN's English list knows."""
    from afinn import Afinn

    return list(Afinn(emoticons=True).scores_with_pattern(text))


def _spans_ratings(stars: Floats, all_stars: Floats) -> bool:
    """Whether these ratings reach both ends of the scale, and lean no more than a file's ratings may."""
    stars, all_stars = stars[np.isfinite(stars)], all_stars[np.isfinite(all_stars)]
    if not ((stars <= 2).any() and (stars >= 4.5).any()):
        return False
    low, high = (stars <= 2.5).mean(), (stars >= 3.5).mean()
    return bool(low >= (all_stars <= 2.5).mean() / 3 and high >= (all_stars >= 3.5).mean() * 2 / 3)


def _placeholders(sample: pd.DataFrame) -> Iterator[str]:
    """Whole texts that stand for no text: under every rating, and with no opinion."""
    rated = sample[sample["stars"].notna()]
    copies = rated["text"].value_counts()
    for text in copies.index[copies >= max(_FEWEST_PLACEHOLDERS, _SMALLEST_SHARE * len(rated))]:
        # Customers repeat short phrases too, so a short placeholder must say what it stands for.
        if letter_count(text) >= _PLACEHOLDER_LETTERS or _ABOUT_A_REVIEW.search(text):
            is_copy = rated["text"] == text
            spans = _spans_ratings(rated["stars"][is_copy].to_numpy(), rated["stars"].to_numpy())
            if spans and not _holds_opinion(text, rated[~is_copy].drop_duplicates()):
                yield text


def _holds_opinion(text: str, others: pd.DataFrame) -> bool:
    """Whether one of its words takes a side: in the file's other reviews, or in an English word list."""
    if others.empty or any(abs(score) > 1 for score in _word_scores(text)):
        return True
    return WordLeanings(others["text"], others["stars"].to_numpy() >= 3.5).strongest(text) >= _CLEAR_LEANING
