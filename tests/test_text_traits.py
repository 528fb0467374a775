import pytest

from sentivote.text_traits import text_traits


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The zip isn’t good.", {"negation", "short"}),
        ("DONT buy", {"negation", "short"}),
        ("A notable knot of butter", {"short"}),
        ("Nice, but small", {"mixed", "short"}),
        ("Great food, rude waiter", {"mixed", "short"}),
        ("Die Tasse ist nicht schön, aber billig", {"negation", "mixed", "short"}),
        ("Ce n’est guère solide", {"negation", "short"}),
        ("Noël", {"short"}),
        ("味道不错", {"short"}),
        ("不好吃，但是很快", {"negation", "mixed", "short"}),
        ("味道很好" * 30, {"long"}),
        (" word " * 10, {"short"}),
        ("word " * 11, set()),
        ("word " * 50, set()),
        ("word\n" * 51, {"long"}),
        (" ", set()),
        (None, set()),
    ],
    ids=lambda value: str(value)[:20] if not isinstance(value, set) else "",
)
def test_traits(text, expected):
    assert {name for name, found in text_traits([text]).items() if found[0]} == expected


def test_no_texts():
    assert [len(found) for found in text_traits([]).values()] == [0, 0, 0, 0]
