import numpy as np

from sentivote.keys import draw, text_keys


def test_a_texts_key_never_changes():
    # BLAKE2b-128 of "abc". Every ledger depends on it.
    assert text_keys(["abc"]) == ["cf4ab791c62b8d2b2109c90275287816"]


def test_draws_are_uniform_follow_the_text_and_differ_by_seed_and_purpose():
    keys = text_keys(map(str, range(5000)))
    first = draw(keys, 0, "pilot")
    assert np.abs(np.sort(first) - np.linspace(0, 1, 5000)).max() < 0.03
    assert draw(keys[::-1], 0, "pilot").tolist() == first[::-1].tolist()
    for other in (draw(keys, 1, "pilot"), draw(keys, 0, "audit")):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.05
