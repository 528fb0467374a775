"""E-mail addresses and phone numbers, hidden before a text leaves the machine."""

import re

# Scripts written without spaces: a run of them beside an address is the review, not the address.
_UNSPACED = r"\u0e00-\u0eff\u2e80-\ud7ff"
_LETTER = rf"[^\W{_UNSPACED}]"
_AT = re.compile(r"[@＠]| @ |%40|&#64;| ?[(\[](?:at|AT)[)\]] ?")
_EMAIL = re.compile(
    rf"(?:(?:{_LETTER}|[.%+'-]){{1,64}}|[{_UNSPACED}]{{1,4}})(?:{_AT.pattern})"
    rf"(?:(?:{_LETTER}|-){{1,63}}\.){{1,8}}(?!\d){_LETTER}{{2,24}}"
)

_YEAR = r"(?:19|20)\d\d"
_DATE = rf"(?:{_YEAR}[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./]{_YEAR})(?![-./]?\d)"
_GAP = r"(?:&nbsp;|[ \u00a0\u2009\u202f().\-\u2010-\u2015（）－])"
# A slash parts an area code from its number, but elsewhere it writes a score such as 10/10.
_NUMBER = re.compile(
    rf"(?<!\d)(?:(?P<date>{_DATE})|\d{{3}}/\d{{3}}/\d{{4}}|"
    rf"\(?(?:[+＋]|0\d{{1,4}} ?/ ?(?=\d{{3}}))?\d(?:{_GAP}{{0,3}}\d){{4,}})"
)
_QUANTITY = re.compile(
    rf"\(?(?:[1-9]\d?(?:[ .\u00a0\u202f]\d{{3}}){{2}}"  # 1.299.000
    r"|[1-9]\d{4,5}\.\d\d"  # 12999.00
    r"|[1-9]\d{0,3}\.\d\d ?[-–] ?[1-9]\d{0,3}\.\d\d"  # 30.00 - 45.00
    r"|[1-9]\d{0,3}00 ?[-–] ?[1-9]\d{1,3}00"  # 500-1000
    rf"|{_YEAR} ?[-–] ?{_YEAR})"
)
_FEWEST_DIGITS = 7


def mask_contacts(text: str) -> str:
    """`text` with [email] and [phone] in place of each. Dates, prices and ranges stay."""
    return _NUMBER.sub(_mask_number, _EMAIL.sub("[email]", text) if _AT.search(text) else text)


def _mask_number(match: re.Match[str]) -> str:
    number = match[0]
    if match["date"] or sum(map(str.isdecimal, number)) < _FEWEST_DIGITS or _QUANTITY.fullmatch(number):
        return number
    return "([phone]" if number.count("(") > number.count(")") else "[phone]"
