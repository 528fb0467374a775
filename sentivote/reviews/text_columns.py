"""Which columns hold the customer's opinion: by their usual names, and by their contents."""

from itertools import pairwise

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names, prose
from sentivote.reviews.ratings import mostly_ratings, parse_ratings


def find_text(sample: pd.DataFrame) -> tuple[str, ...]:
    """The likely text column, or the columns of praise and complaint to be joined, or none."""
    worded = _prose_columns(sample)
    worded = [name for name in worded if names.about_the_review(name)]
    bodies = [name for name in worded if not names.is_title(name)]
    named = _named(sample)
    sides = [
        name for name in sample if names.is_one_side(name) and (name in worded or name in _blank(sample))
    ]
    if len(sides) > 1 and set(sides) & set(worded):
        return tuple(name for name in sample if name in sides or name in named)

    replies = _replies(sample, bodies)
    named = [
        name for name in named if name not in replies or names.plain(name) in names.TEXT_TIERS[0]
    ] or named
    bodies = [name for name in bodies if name in named or name not in replies]
    likely = named or [name for name in bodies if names.has_text_word(name)] or bodies or worded
    if not likely and sample.shape[1] == 1:
        likely = [name for name in sample if names.plain(name) not in names.KNOWN - names.TEXT]
    most = max((prose.volume(sample[name]) for name in likely), default=0)
    likely = [name for name in likely if prose.volume(sample[name]) >= most / 4]
    if len(likely) > 1:
        raise _ambiguous(sample, likely)
    return tuple(likely)


def check_nothing_is_missed(sample: pd.DataFrame, text: str, rating: str | None) -> None:
    """Raise InputError if other columns may hold the review, or a part of it, as well as `text` does."""
    bodies = [
        name
        for name in _prose_columns(sample)
        if names.about_the_review(name) and not names.is_title(name) and names.plain(name) not in names.TEXT
    ]
    others = [
        name
        for name in bodies
        if name != text and prose.is_free_text(sample[name]) and not prose.is_like_replies(sample[name])
    ]
    pairs = [pair for pair in pairwise(sample) if set(pair) <= set(others)]
    rivals = {name for pair in pairs for name in pair}  # praise and complaints stand side by side
    rivals.update(name for name in others if _is_rival(sample, name, text, rating))
    if rivals:
        raise _ambiguous(sample, [name for name in sample if name == text or name in rivals])


def unread_prose(sample: pd.DataFrame) -> list[str]:
    """Those of the columns that a user might want read: titles, replies and remarks, but not names."""
    worded = _prose_columns(sample)
    return [
        name
        for name in sample
        if names.about_the_review(name)
        and not names.is_label(name)
        and (
            sample[name].ne("").any()
            if names.is_title(name)
            else name in worded and (names.has_text_word(name) or _is_worded(sample[name]))
        )
    ]


def longer_columns(sample: pd.DataFrame, text: tuple[str, ...]) -> list[str]:
    """Unread columns that say more than an unnamed text column. Version 0.1 took those for the text."""
    if not text or any(names.plain(name) in names.TEXT for name in text):
        return []
    said = max(prose.volume(sample[name]) for name in text)
    return [
        name for name in unread_prose(sample.drop(columns=list(text))) if prose.volume(sample[name]) > said
    ]


def _is_worded(column: pd.Series) -> bool:
    return prose.is_free_text(column) or prose.is_sentences(column) or prose.is_like_replies(column)


def _prose_columns(sample: pd.DataFrame) -> list[str]:
    return [name for name in sample if prose.is_prose(sample[name]) and not mostly_ratings(sample[name])]


def _blank(sample: pd.DataFrame) -> list[str]:
    """Columns with words in them at most, such as this month's complaints: "", "None", "Loud"."""
    return [name for name in sample if sample[name].str.fullmatch(r"\D*").all() and sample[name].eq("").any()]


def _named(sample: pd.DataFrame) -> list[str]:
    columns = [name for name in sample if names.plain(name) in names.TEXT]
    named = names.best_named((name for name in columns if not mostly_ratings(sample[name])), names.TEXT_TIERS)
    named = named or names.best_named(columns, names.TEXT_TIERS[:1])
    # Flipkart calls its stock title "Review" and the body "Summary"; on Amazon the summary is the title.
    if [names.plain(name) for name in named] == ["review"]:
        named += names.best_named(sample, [{"summary"}])
        return [max(named, key=lambda name: prose.volume(sample[name]))]
    # `text_2` is a second column called `text`.
    return named + [name for name in sample if name.rpartition("_")[0] in named and name[-1].isdigit()]


def _replies(sample: pd.DataFrame, bodies: list[str]) -> list[str]:
    """Columns that are long and alike, and follow a column that reads like the reviews they answer."""

    def answers(reply: pd.Series, review: pd.Series) -> bool:
        is_review = prose.is_sentences(review) or prose.volume(review) >= prose.volume(reply)
        return is_review and not prose.is_like_replies(review)

    return [
        name
        for position, name in enumerate(bodies)
        if position
        and prose.is_like_replies(sample[name])
        and any(answers(sample[name], sample[earlier]) for earlier in bodies[:position])
    ]


def _is_rival(sample: pd.DataFrame, name: str, text: str, rating: str | None) -> bool:
    other, body = sample[name], sample[text]
    is_filled = ~other.str.lower().isin(names.MISSING)
    if names.plain(text) not in names.TEXT_TIERS[0]:
        # What was taken may be a reply, and the other column the review.
        comes_first = sample.columns.get_loc(name) < sample.columns.get_loc(text)
        is_named = names.has_text_word(text)
        if comes_first and prose.is_like_replies(body) and (prose.is_sentences(other) or not is_named):
            return True
        if not is_named and prose.is_sentences(other):
            return True
    if is_filled.all():
        return False
    if (prose.prose_cells(other) & (body == "")).mean() >= 0.05:
        return True
    # Complaints are written where the rating is low.
    ratings = pd.Series(parse_ratings(sample[rating])[0] if rating else float("nan"), sample.index)
    gap = abs(ratings[is_filled].mean() - ratings[~is_filled].mean())
    return bool(gap > ratings.max() / 4)


def _ambiguous(sample: pd.DataFrame, columns: list[str]) -> InputError:
    return InputError(
        "More than one column could be the text, or a part of it. Choose with --text; repeat it to join "
        "columns.",
        cells=f"They are {names.with_examples(sample, columns)}.",
    )
