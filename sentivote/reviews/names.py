"""The names that exports give their columns. Where names come in tiers, an earlier tier wins."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

import pandas as pd

from sentivote.sentiment import PROBABILITY_COLUMNS


def _names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


TEXT_TIERS = (
    _names("text reviewtext reviewstext reviewbody reviewcontent reviewcomment reviewcommentmessage"),
    _names(
        "review reviews content body comment comments feedback message tweet sentence fulltext commenttext "
        "customerreview productreview userreview verifiedreviews reviewdescription texte commentaire avis "
        "kommentar rezension bewertungstext texto comentario resena opinion recensione testo tekst "
        "评论 评论内容 评价内容 内容 レビュー 本文 리뷰 отзыв текст"
    ),
)
TEXT = TEXT_TIERS[0] | TEXT_TIERS[1]
RATING_TIERS = (
    _names("rating stars starrating reviewrating reviewsrating reviewstars overallrating"),
    _names(
        "star rate ratings score reviewscore reviewerscore overall sterne bewertung note etoiles estrellas "
        "puntuacion valoracion calificacion nota voto 评分 星级 評価 평점 оценка рейтинг"
    ),
)
ID_TIERS = (_names("reviewid reviewsid"), _names("id"), _names("commentid feedbackid tweetid textid uuid"))
DATE_TIERS = (
    _names("updated updatedat edited editedat modified lastmodified"),
    _names("date reviewdate at createdat time timestamp"),
)
GOLD_TIERS = (_names("gold goldlabel"), _names("label"), _names("sentiment"))
LABELER_TIERS = (_names("labeler labeller"), _names("worker annotator voter"))
LABEL = frozenset().union(*GOLD_TIERS)
KNOWN = frozenset().union(TEXT, LABEL, *RATING_TIERS, *ID_TIERS, *DATE_TIERS, *LABELER_TIERS)

# How exports spell an empty rating, label or confidence. As a review, each of these is a text.
MISSING = ("", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n")

# A column with one of these words in its name is about something other than the customer's opinion.
_OTHER_SUBJECTS = _names(
    "reply replies replied response answer developer owner seller merchant parent product item name username "
    "author url link image address location date count total average avg helpful helpfulness rater"
)
_TEXT_WORDS = _names("text review comment comments feedback content body opinion")
_TITLE_WORDS = _names("title headline subject heading")
_SIDE_WORDS = _names(
    "pros cons positive negative positives negatives liked disliked advantages disadvantages"
)
_AMOUNT_WORDS = _names(
    "id no nr number num qty quantity amount price size age votes likes thumbs version page day month year "
    "weekday hour nights level priority rank position length class category group target polarity"
)
_VERDICT = re.compile(r"r[ea]c+om|empf[eo]hl|рекоменд|voted?up$|thumbs?up$")
_OUTPUT_COLUMN = re.compile(
    rf"(id|text|rating|label|confidence|{'|'.join(PROBABILITY_COLUMNS)}|status|majority|fitted|panel_sample|vote_.*"
    r"|language|decided_by|stars|key|counted"
    r"|_(row|key|written|former_keys|shortened_key|part_keys|stars|counted|language|sampled|gold|decided_by|forecast_.*|answer_.*|score_.*))(_original)*"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`reviewText`, `Review Text` and `review_text` all give ("review", "text"). Accents are dropped."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", bare))
    return tuple(re.findall(r"[^\W_]+", spaced.lower()))


def plain(name: str) -> str:
    return "".join(words(name))


def about_the_review(name: str) -> bool:
    return plain(name) in TEXT or _OTHER_SUBJECTS.isdisjoint(words(name))


def has_text_word(name: str) -> bool:
    return plain(name) in TEXT or not (_TEXT_WORDS | TEXT).isdisjoint(words(name))


def is_title(name: str) -> bool:
    return not _TITLE_WORDS.isdisjoint(words(name))


def is_one_side(name: str) -> bool:
    """Whether it names the praise or the complaints, where a form asks for them apart."""
    return about_the_review(name) and not _SIDE_WORDS.isdisjoint(words(name))


def is_label(name: str) -> bool:
    return not LABEL.isdisjoint(words(name))


def could_be_rating(name: str) -> bool:
    return about_the_review(name) and not is_label(name) and _AMOUNT_WORDS.isdisjoint(words(name))


def asks_for_verdict(name: str) -> bool:
    """Whether a yes under this name means that the customer recommends the thing."""
    return bool(_VERDICT.search(plain(name))) and not plain(name).endswith("id")


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+", name))


def best_named(columns: Iterable[str], tiers: Iterable[Collection[str]]) -> list[str]:
    """The columns named in the first tier that names any."""
    columns = list(columns)
    for tier in tiers:
        if found := [column for column in columns if plain(column) in tier]:
            return found
    return []


def original(name: str) -> str:
    """What a user's column is called beside ours: `label` becomes `label_original`; most keep their name."""
    return f"{name}_original" if _OUTPUT_COLUMN.fullmatch(name) else name


def is_our_output(columns: Iterable[str]) -> bool:
    return {"label", *PROBABILITY_COLUMNS} <= set(columns)


def distinct(header: Iterable[object]) -> list[str]:
    """Column names as text: an empty one becomes `column_3`, a second `text` becomes `text_2`."""
    taken: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = stem = " ".join(str(cell).split()) or f"column_{position}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{stem}_{copy}"
        taken[name] = None
    return list(taken)


def quoted(names: Iterable[object], most: int = 20) -> str:
    """Names or values for a message."""
    shown = [repr(str(name)[:40]) for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def with_examples(table: pd.DataFrame, columns: list[str]) -> str:
    """Columns for a message, each with its first cell."""
    examples = (quoted(table[name][table[name] != ""].head(1)) or "empty" for name in columns[:20])
    return ", ".join(f"'{name}' ({example})" for name, example in zip(columns, examples, strict=False))
