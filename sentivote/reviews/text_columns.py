"""Which columns hold the customer's opinion: by their usual names, and by their contents."""

from itertools import pairwise

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import names, prose
from sentivote.reviews.ratings import is_yes_or_no, mostly_ratings, parse_ratings


def find_text(sample: pd.DataFrame) -> tuple[str, ...]:
    """The likely text column, or the columns of praise and complaint to be joined, or none."""
    named, worded = _named(sample), _prose_columns(sample)
    sides = [name for name in sample if names.is_one_side(name) and _has_only_words(sample[name])]
    if len(sides) > 1 and set(sides) & set(worded):
        return tuple(name for name in sample if name in sides or name in named)

    bodies = [name for name in worded if not names.is_title(name)]
    replies = _replies(sample, bodies)
    named = [name for name in named if name not in replies] or named
    bodies = [name for name in bodies if name not in replies]
    likely = named or [name for name in bodies if names.has_text_word(name)] or bodies or worded
    if not likely and sample.shape[1] == 1:
        likely = [name for name in sample if names.plain(name) not in names.KNOWN - names.TEXT]
    most = max((prose.volume(sample[name]) for name in likely), default=0)
    likely = [name for name in likely if prose.volume(sample[name]) >= most / 4]
    if len(likely) > 1:
        raise _ambiguous(sample, likely + [name for name in bodies if prose.is_free_text(sample[name])])
    return tuple(likely)


def check_nothing_is_missed(sample: pd.DataFrame, text: str, rating: str | None) -> None:
    """Raise InputError if other columns may hold the review, or a part of it, as well as `text` does."""
    body = sample[text]
    others = [
        name
        for name in sample.drop(columns=[text, *filter(None, [rating])])
        if names.about_the_review(name)
        and not (
            names.is_title(name) or names.is_label(name) or names.plain(name) in {*names.TEXT, "summary"}
        )
        and _has_only_words(sample[name])
        and not (prose.is_like_replies(sample[name]) or prose.is_made_from(sample[name], body))
    ]
    free = [name for name in others if prose.is_free_text(sample[name])]
    rivals = [name for name in free if _may_be_the_review(sample, name, text)]
    # Praise and complaints stand side by side, and may be all that a customer fills in.
    apart = {name for name in free if names.plain(text) not in names.plain(name)}
    rivals += [name for pair in pairwise(sample) if set(pair) <= apart for name in pair]
    rivals += [name for name in free if _stands_in_for(sample[name], body)]
    if rating:
        rivals += [name for name in others if _follows_the_rating(sample[name], sample[rating])]
    if rivals:
        raise _ambiguous(sample, [text, *rivals])


def unread_prose(sample: pd.DataFrame, text: tuple[str, ...]) -> list[str]:
    """Other columns that a user might want read: titles, replies and remarks, but not names."""
    rest, words = sample.drop(columns=list(text)), {word for name in text for word in names.words(name)}
    worded = _prose_columns(rest)

    def is_worth_naming(name: str, column: pd.Series) -> bool:
        if not names.about_the_review(name):
            return prose.is_prose(column) and prose.is_sentences(column)
        if names.is_title(name) or words & set(names.words(name)):
            return column.ne("").any() and _has_only_words(column)
        checks = (prose.is_free_text, prose.is_sentences, prose.is_like_replies)
        return name in worded and (names.has_text_word(name) or any(check(column) for check in checks))

    return [name for name in rest if not names.is_label(name) and is_worth_naming(name, rest[name])]


def longer_columns(sample: pd.DataFrame, text: tuple[str, ...]) -> list[str]:
    """Unread columns that say more than an unnamed text column. Version 0.1 took those for the text."""
    if not text or any(names.plain(name) in names.TEXT for name in text):
        return []
    said = max(prose.volume(sample[name]) for name in text)
    return [name for name in unread_prose(sample, text) if prose.volume(sample[name]) > said]


def _prose_columns(sample: pd.DataFrame) -> list[str]:
    columns = (name for name in sample if names.about_the_review(name))
    return [name for name in columns if prose.is_prose(sample[name]) and not mostly_ratings(sample[name])]


def _has_only_words(column: pd.Series) -> bool:
    """Whether it holds words, if anything: a month's complaints may be "", "None" and "Loud"."""
    filled = column[column != ""].str.slice(0, 100)
    is_code = ~filled.str.contains(prose.LETTER) | filled.str.fullmatch(r"[!-~]*\d[!-~]*")
    return filled.empty or not (is_code.mean() > 0.5 or is_yes_or_no(filled) or mostly_ratings(filled))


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
        if prose.is_like_replies(review) or not prose.is_free_text(review):
            return False
        # Otherwise the two may as well be a title and a body.
        is_review = prose.is_sentences(review) or prose.volume(review) >= prose.volume(reply)
        return is_review or prose.is_like_replies(reply, beyond_doubt=True)

    return [
        name
        for position, name in enumerate(bodies)
        if position
        and prose.is_like_replies(sample[name])
        and any(answers(sample[name], sample[earlier]) for earlier in bodies[:position])
    ]


def _may_be_the_review(sample: pd.DataFrame, name: str, text: str) -> bool:
    """Whether the column taken for the `text` may be a reply to the column `name`."""
    if names.plain(text) in names.TEXT_TIERS[0]:
        return False
    comes_first = list(sample).index(name) < list(sample).index(text)
    signs = prose.is_sentences(sample[name]), comes_first and prose.is_like_replies(sample[text])
    return all(signs) if names.has_text_word(text) else any(signs)


def _stands_in_for(column: pd.Series, body: pd.Series) -> bool:
    """Whether it is optional, and often filled in where the body is not."""
    return bool(column.eq("").any() and (prose.prose_cells(column) & body.eq("")).mean() >= 0.05)


def _follows_the_rating(column: pd.Series, ratings: pd.Series) -> bool:
    """Whether it is written freely at one end of the scale, and is empty or says "nothing" at the other."""
    is_written = ~column.str.lower().isin(names.MISSING)
    if is_written.all():
        is_written = column != column.mode()[0]
        if is_written.mean() > 0.5 or not prose.is_free_text(column[is_written]):
            return False
    if column[is_written].nunique() <= is_written.sum() / 2:
        return False
    numbers = pd.Series(parse_ratings(ratings)[0], column.index)
    return bool(abs(numbers[is_written].mean() - numbers[~is_written].mean()) > numbers.max() / 3)


def _ambiguous(sample: pd.DataFrame, columns: list[str]) -> InputError:
    return InputError(
        "More than one column could be the text, or a part of it. Choose with --text; repeat it to join "
        "columns.",
        cells=f"They are {names.with_examples(sample, [name for name in sample if name in columns])}.",
    )
