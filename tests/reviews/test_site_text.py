import itertools

import pandas as pd
import pytest

from sentivote.keys import text_keys
from sentivote.reviews import iter_reviews, read_reviews
from sentivote.settings import Settings
from tests.reviews.shops import SHOPS

PRAISE = ["Va muy bien.", "Llegó rápido.", "Buen tamaño.", "Me encanta.", "Fácil de usar.", "Muy cómodo."]
BLAME = ["Se rompió.", "Hace ruido.", "Huele mal.", "No calienta.", "Pierde agua.", "Demasiado caro."]
TEXTS, STARS = PRAISE + BLAME, [5] * 6 + [1] * 6
REPLY = "¡Gracias por su opinión! Nuestro equipo de atención estará encantado de ayudarle cuando quiera."


def read(texts, stars=None, **settings):
    return read_reviews(pd.DataFrame({"text": texts, "rating": stars}), Settings(**settings))


@pytest.mark.parametrize("stars", [None, STARS * 2], ids=["unrated", "rated"])
@pytest.mark.parametrize(
    "written",
    [
        [f"No se ha podido cargar el vídeo.\n   \n\n{text}" for text in PRAISE] + BLAME,
        [f"[Opinión recogida en una promoción] {text}" for text in TEXTS],
        [f"{text} (Traducido por una máquina)" for text in TEXTS],
        PRAISE + [f"{text} {REPLY}" for text in BLAME],
        [f"[Compra verificada] {text}\n{REPLY}" for text in TEXTS],
    ],
    ids=["notice", "promotion", "translation", "reply", "both-ends"],
)
def test_labelers_see_the_same_texts_and_keys_as_without_the_sites_sentence(written, stars):
    reviews, plain = read(written + TEXTS, stars), read(TEXTS * 2, stars)
    assert reviews.table[["text", "key"]].equals(plain.table[["text", "key"]])
    changed = reviews.table[reviews.table["written"] != ""]
    assert changed["written"].tolist() == [text for text in written if text not in TEXTS]
    assert changed["former_keys"].tolist() == text_keys(changed["written"])
    assert "--keep-site-text" in reviews.notes[0]
    assert read(written, keep_site_text=True).table["text"].tolist() == written


def test_the_summary_quotes_it_and_alone_it_is_no_text():
    reviews = read([f"{text} {REPLY}" for text in TEXTS] + [REPLY])
    assert reviews.table["text"].tolist() == [*TEXTS, ""]
    assert f"'{REPLY}' (13)" in reviews.notes[0]


def test_a_reply_in_a_script_without_spaces():
    texts = [review for _, review, _ in SHOPS["ja"]]
    assert read([text + SHOPS["ja"][0][2] for text in texts]).table["text"].tolist() == texts


def test_a_reply_that_runs_on_from_a_review_without_a_full_stop():
    texts = [text.rstrip(".") for text in TEXTS]
    assert read([f"{text} Gracias por escribir. {REPLY}" for text in texts]).table["text"].tolist() == texts


def test_several_canned_replies_with_one_signature():
    replies = [f"{reply} L'équipe." for _, _, reply in SHOPS["fr"][:2]]
    written = [f"{text} {reply}" for reply in replies for text in TEXTS]
    assert read(written).table["text"].tolist() == TEXTS * 2


def test_a_short_sentence_goes_only_if_it_comes_with_every_rating():
    written = [f"{text} Enviado desde mi móvil." for text in TEXTS]
    assert read(written, STARS).table["text"].tolist() == TEXTS
    assert read(written).table["text"].tolist() == written


def test_a_customers_sentence_beside_the_sites_stays():
    texts = [f"Nunca llegó. {text}" for text in BLAME] + PRAISE
    assert read([f"[Compra verificada] {text}" for text in texts]).table["text"].tolist() == texts
    notice = "No se ha podido cargar el vídeo.\n\n"
    assert read([notice + text for text in texts[:6]]).table["text"].tolist() == texts[:6]


@pytest.mark.parametrize(
    "placeholder",
    [
        "El cliente no dejó ningún comentario",
        "コメントはありません",
        "Kein Kommentar",
        "Asiakas ei kirjoittanut mitään",
    ],
)
def test_a_placeholder_under_every_rating_is_no_text(placeholder):
    reviews = read([*TEXTS, *[placeholder] * 6], [*STARS, 5, 5, 4, 1, 5, 2])
    assert reviews.table["text"].tolist() == TEXTS + [""] * 6
    assert reviews.table["rating"].notna().all()


DETAILS = [
    "Pedido en mayo.",
    "Era un regalo.",
    "Sigo esperando.",
    "Pagué con tarjeta.",
    "Van dos.",
    "Ya está.",
]
SURGES = {
    "opening": [f"Nunca llegó. {detail}" for detail in DETAILS],
    "ending": [f"{detail} El paquete no ha llegado nunca." for detail in DETAILS],
    "title": [f"El paquete no ha llegado nunca\n\n{detail}" for detail in DETAILS],
    "numbered": [
        f"Hice el pedido hace tres semanas y no ha llegado nada, nadie contesta. Nº {n}" for n in range(6)
    ],
    "whole": ["El paquete no ha llegado nunca"] * 6,
}


@pytest.mark.parametrize("stars", [None, [*STARS, 1, 1, 1, 1, 1, 1], [*STARS, 1, 1, 1, 2, 1, 5]])
@pytest.mark.parametrize("kind", SURGES)
def test_a_surge_of_one_complaint_is_never_set_aside(kind, stars):
    assert read(TEXTS + SURGES[kind], stars).table["text"].tolist() == TEXTS + SURGES[kind]


def test_a_long_complaint_that_customers_copy_stays():
    texts = [
        f"Hice el pedido hace tres semanas y no ha llegado nada, nadie contesta. {end}" for end in DETAILS
    ]
    assert read(TEXTS + texts, STARS + [1] * 6).table["text"].tolist() == TEXTS + texts


def test_an_opinion_under_every_rating_stays():
    others = [f"Excelente, {text}" for text in PRAISE + DETAILS * 2] + [
        f"Fatal, {text}" for text in BLAME + DETAILS
    ]
    others = [f"{text} {'!' * copy}".strip() for copy in range(2) for text in others]
    texts = others + ["Un producto excelente para la cocina"] * 6 + ["Bien"] * 6
    stars = ([5] * 18 + [1] * 12) * 2 + [5, 5, 5, 5, 1, 1] * 2
    assert read(texts, stars).table["text"].tolist() == texts


@pytest.mark.parametrize(
    "text", ["El paquete nunca llegó", "Good value for the money and quick delivery", "Bad reviews are right"]
)
def test_an_opinion_under_every_rating_stays_in_a_small_file_too(text):
    assert read([*TEXTS, *[text] * 6], [*STARS, 5, 5, 4, 1, 5, 2]).table["text"].tolist()[-1] == text


def test_reviews_that_are_made_of_stock_phrases_stay_whole():
    phrases = [reply for shop in ("fr", "tr") for _, _, reply in SHOPS[shop]]
    texts = [" ".join(pair) for pair in itertools.permutations(phrases, 2)]
    assert read(texts).table["text"].tolist() == texts


def test_a_last_short_chunk_is_read_as_the_first_was():
    frame = pd.DataFrame({"text": [f"{text} {REPLY}" for text in TEXTS]})
    chunks = iter_reviews(frame, Settings(), 10)
    assert [text for chunk in chunks for text in chunk.table["text"]] == TEXTS


@pytest.mark.parametrize("alone", [0, 4])
@pytest.mark.parametrize(
    ("form", "rating"),
    [
        ("My order has never arrived.\n{}", None),
        ("{}\nNever arrived, I want a refund.", None),
        ("[Item never arrived] {}", None),
        ("{} The parcel never arrived and customer service refuses to refund me.", 1),
        ("Excellent product, highly recommended.\n\n{}", 5),
    ],
)
def test_a_surge_that_is_set_out_like_a_notice_stays(form, rating, alone):
    surge = [form.format(text).strip() for text in DETAILS + TEXTS + [""] * alone]
    texts = TEXTS * 6 + surge
    assert read(texts, rating and STARS * 6 + [rating] * len(surge)).table["text"].tolist() == texts
