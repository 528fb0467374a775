import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentivote.masking import mask_contacts


@pytest.mark.parametrize(
    "number",
    [
        "9876543210", "+91 98765 43210", "+1 (555) 010-0123", "(555) 010-0123", "555-0123", "555.010.0123",
        "020 7946 0958", "01.23.45.67.89", "06 12 34 56 78", "030/1234567", "612 345 678", "+49(0)30 123456",
        "138-1234-5678", "１３８１２３４５６７８", "٠٥٠١٢٣٤٥٦٧", "6123 4567", "1-800-555-0199",
        "555–010–0123", "555/123/4567", "98765&nbsp;43210",
    ],
)  # fmt: skip
def test_phone_numbers_are_masked(number):
    assert mask_contacts(f"Bad. Call {number}, please") == "Bad. Call [phone], please"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to jo.o'neil+shop@mail.example.co.uk.", "Write to [email]."),
        ("<JOSÉ_1@exämple.de> is rude", "<[email]> is rude"),
        ("9876543210@example.com or jo [at] example.com", "[email] or [email]"),
        ("很差请联系li@example.cn谢谢", "很差请联系[email]谢谢"),
        ("电话13812345678很差", "电话[phone]很差"),
        ("call9876543210 (or 9876543211)", "call[phone] (or [phone])"),
        ("jo&#64;example.com or jo.doe @ example.com", "[email] or [email]"),
        ("(9876543210)", "([phone])"),
        ("On 12/03/2021 9876543210 rang", "On 12/03/2021 [phone] rang"),
    ],
)
def test_the_words_around_a_contact_stay(text, masked):
    assert mask_contacts(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "10/10, 4.5/5, 100/100", "Rs 12,999 or 12999.00 or 1.299.000 or 1,299,000", "good@499.00 @shop",
        "2021-03-04 10:30", "12.03.2021 - 15.03.2021", "500-1000 rupees", "2019-2020", "1920x1080, 20000 mAh",
        "30.00 - 45.00 dollars",
    ],
)  # fmt: skip
def test_scores_prices_and_dates_stay(text):
    assert mask_contacts(text) == text


@given(st.text("abc .,!"), st.from_regex(r"[6-9][0-9]{9}", fullmatch=True), st.text("abc .,!"))
def test_no_digit_of_a_mobile_number_is_left(before, number, after):
    assert mask_contacts(before + number + after) == f"{before}[phone]{after}"


@pytest.mark.parametrize("unit", ["a", "a@", "a.", "1 ", "(", "@a-"])
def test_a_huge_repetitive_text_ends(unit):
    assert mask_contacts(unit * 20_000 + " jo@example.com").endswith(" [email]")
