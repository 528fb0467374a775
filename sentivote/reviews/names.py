"""The names that exports give their columns. Where names come in tiers, an earlier tier wins."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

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
_OUTPUT_COLUMN = re.compile(
    rf"(id|text|rating|label|confidence|{'|'.join(PROBABILITY_COLUMNS)}|status|majority|fitted|vote_.*"
    r"|stars|key|counted"
    r"|_(row|key|stars|counted|language|sampled|gold|decided_by|forecast_.*|answer_.*|score_.*))(_original)*"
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
