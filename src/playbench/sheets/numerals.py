"""Numbers as people and spreadsheets write them, and the spellings that could mean two things."""

import math
import re
from collections.abc import Iterable
from typing import Literal

from playbench.core.errors import InputError

DecimalMark = Literal[".", ",", "either"]

_TO_FULL_WIDTH = 0xFEE0  # as Chinese and Japanese keyboards type
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{NON-BREAKING HYPHEN}", "-")
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | {"\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | {chr(ord(plain) + _TO_FULL_WIDTH): plain for plain in "0123456789+-.,%"}
)
# An exponent needs its sign, as spreadsheets write it, or a fraction before it: "1e5" and "2E4" are names.
_NUMERAL = re.compile(
    r"(?P<sign>[+-]?)(?P<digits>[0-9.,][0-9.,' ]{0,60}?)(?P<exponent>[eE][+-]?[0-9]{1,3})?(?P<percent> ?%)?"
)
_FRACTION = re.compile(r"[0-9]*\.[0-9]+|[0-9]+,[0-9]+")
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<gap>[.,' ])[0-9]{3}(?:(?P=gap)[0-9]{3})*)"
    r"(?:(?!(?P=gap))[.,](?P<fraction>[0-9]+))?"
)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[¢-¥₠-⃀元円]|USD|EUR|GBP|CHF|kr\.?|zł)"
_DIGITS = r"[0-9]+(?:[.,' ][0-9]+)*"
_MONEY = rf"[+-]?(?:{_CURRENCY} ?[+-]?{_DIGITS}|{_DIGITS} ?{_CURRENCY})"
_DRESSED = re.compile(rf"{_MONEY}|{_CURRENCY}? ?\((?:{_MONEY}|{_DIGITS}%?)\)|{_DIGITS}-")
_GARBLED = re.compile(
    rf"(?:[~≈'=]|[^\W\d]+\.? )-?{_DIGITS}"  # ~3, about 3
    rf"|-?{_DIGITS}(?:[?*.]+| [^\W\d]+\.?| ?\(.*\)|k|pts?)"  # 3?, 3 gold, 3 (was 4)
    r"|[0-9]+[Ool][0-9Ool]*|[Ol][0-9]+|[0-9]+(?:_[0-9]{3})+"  # 1O, 1_000
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}"  # what a spreadsheet makes of 1/2 or 1-3
)
_ROUND_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{2}0")


def tidy(number: float) -> int | float:
    """A number to the 15 digits that a spreadsheet shows, and an int if it is whole."""
    shown = float(f"{number:.15g}")
    return int(shown) if shown.is_integer() and abs(shown) < 1e16 else shown


def parse_number(text: str, decimal: DecimalMark = ".") -> int | float | None:
    """The number that a text spells, or None. An ambiguous one, like "1,234", is an InputError."""
    numeral = _NUMERAL.fullmatch(text.translate(_PLAIN_SIGNS))
    if not numeral or not (digits := _plain_digits(numeral["digits"], decimal)):
        return None
    exponent = numeral["exponent"] or ""
    if digits.isdigit() and exponent[1:].isdigit():
        return None
    if digits.isdigit() and not exponent and not numeral["percent"]:
        return int(numeral["sign"] + digits)
    number = float(numeral["sign"] + digits + exponent) / (100 if numeral["percent"] else 1)
    return tidy(number) if math.isfinite(number) else None


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that these texts use beyond doubt: "1,5" shows a comma, and "1,500" shows nothing."""
    marks = set()
    for text in texts:
        if numeral := _NUMERAL.fullmatch(text.translate(_PLAIN_SIGNS)):
            digits = numeral["digits"]
            grouped = _GROUPED.fullmatch(digits)
            if grouped["fraction"] if grouped else _FRACTION.fullmatch(digits):
                marks.add(digits.rstrip("0123456789")[-1])
    return marks


def decimal_mark(texts: list[str], *, prefers_comma: bool = False) -> DecimalMark:
    """A sheet's decimal mark. It is "either", so that "1.200" is refused, where a point may mark thousands."""
    marks = decimal_marks(texts)
    if marks == {"."}:
        return "."
    if prefers_comma:
        return "," if marks == {","} else "either"
    return "either" if marks == {","} or (not marks and any(map(may_be_thousands, texts))) else "."


def may_be_thousands(text: str) -> bool:
    """Whether it is like "1.200", which few would write for 1.2."""
    return _ROUND_THOUSANDS.fullmatch(text) is not None


def is_dressed_number(text: str) -> bool:
    """Whether it is a number as accounts show it: "$3", "3 €", "(3)" or "3-"."""
    return _DRESSED.fullmatch(text.translate(_PLAIN_SIGNS)) is not None


def is_garbled_number(text: str) -> bool:
    """Whether it is a number with a slip or a remark, such as "1O" or "3 gold", if it stands among numbers."""
    return _GARBLED.fullmatch(text.translate(_PLAIN_SIGNS)) is not None


def _plain_digits(digits: str, decimal: DecimalMark) -> str | None:
    """The digits with no thousands marks, and a point for the decimal mark."""
    if digits.isdigit():
        return digits
    grouped, fraction = _GROUPED.fullmatch(digits), _FRACTION.fullmatch(digits)
    if fraction and decimal in digits:
        return digits.replace(",", ".")
    if grouped:
        whole = grouped["whole"].replace(grouped["gap"], "")
        if grouped["fraction"]:
            return f"{whole}.{grouped['fraction']}"
        if grouped["gap"] in "' " or (grouped["gap"], decimal) == (".", ","):
            return whole
        if fraction:
            raise _ambiguous(digits, whole, digits.replace(",", "."))
        if grouped["gap"] == ",":
            raise _ambiguous(digits, whole, f"the list [{digits}]")
        return whole
    if fraction and "," in digits:
        raise _ambiguous(digits, digits.replace(",", "."), f"the list [{digits}]")
    return digits if fraction else None


def _ambiguous(digits: str, one: str, other: str) -> InputError:
    return InputError(f"{digits!r} is ambiguous: it could mean {one} or {other}. Write the one you mean.")
