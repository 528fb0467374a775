from sentivote.keys import text_keys
from sentivote.sentiment import NEUTRAL
from sentivote.store.workspace import Workspace
from tests.reviews.test_site_text import REPLY, TEXTS
from tests.scripted import label


def test_votes_and_corrections_hold_in_a_file_too_small_to_show_the_sites_sentence(scripted, tmp_path):
    written = [f"{text} {REPLY}" for text in TEXTS]
    assert label(written, "paid:p", ask_all=True, budget=1)["text"].tolist() == written
    assert sorted(scripted.asked["p"]) == sorted(TEXTS)
    with Workspace(tmp_path / ".sentivote").writing() as ledger:
        ledger.correct(text_keys(TEXTS[:1]), [NEUTRAL])

    few = label(written[:4], "paid:p", ask_all=True, budget=1)
    assert len(scripted.asked["p"]) == len(TEXTS)
    assert (few["label"][0], few["decided_by"][0]) == ("neutral", "person")
