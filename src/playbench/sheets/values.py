"""Parsing a cell's text as a number, a truth value, a list or a declared type."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeAlias, Union, get_args, get_origin

from playbench.core.errors import InputError, nearest

DecimalMark = Literal[".", ",", "either"]
Item: TypeAlias = "str | list[Item]"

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
_ACCOUNTING = re.compile(rf"{_MONEY}|{_CURRENCY}? ?\((?:{_MONEY}|{_DIGITS}%?)\)|{_DIGITS}-")
_GARBLED = re.compile(
    rf"(?:[~≈'=]|[^\W\d]+\.? )-?{_DIGITS}"  # ~3, about 3
    rf"|-?{_DIGITS}(?:[?*.]+| [^\W\d]+\.?| ?\(.*\)|k|pts?)"  # 3?, 3 gold, 3 (was 4)
    r"|[0-9]+[Ool][0-9Ool]*|[Ol][0-9]+|[0-9]+(?:_[0-9]{3})+"  # 1O, 1_000
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}"  # what a spreadsheet makes of 1/2 or 1-3
)
_ROUND_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{2}0")

_INVISIBLE = str.maketrans(
    dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}", " ")
    | dict.fromkeys("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{WORD JOINER}\N{SOFT HYPHEN}", "")
    | dict.fromkeys("\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}", "")
)
_BOOLEANS = {"true": True, "false": False}
# Spreadsheets curl quotes as they are typed. A quote that does not enclose a whole item is plain text.
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<mark>[\[\],])
      | (?P<quoted>"[^"]*"|'[^']*'|\u201c[^\u201c\u201d]*\u201d|\u2018[^\u2018\u2019]*\u2019)(?=\s*[,\]])
      | (?P<bare>[^\[\],]+)
    )""",
    re.VERBOSE,
)
_MAX_LIST_DEPTH = 20

_YES = ("true", "yes", "y", "x", "1")
_NO = ("false", "no", "n", "", "0")
_COLLECTION_TYPES = {list: list, tuple: tuple, set: set, frozenset: frozenset, Sequence: tuple}
_SCALAR_TYPES: dict[type, str] = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
_SIMPLE_TYPES: dict[type, str] = _SCALAR_TYPES | dict.fromkeys([list, tuple], "a list such as [1, 2]")


# Numbers.


def round_number(number: float) -> int | float:
    """Return a number to the 15 digits that a spreadsheet shows, and an int if it is whole."""
    shown = float(f"{number:.15g}")
    return int(shown) if shown.is_integer() and abs(shown) < 1e16 else shown


def parse_number(text: str, decimal: DecimalMark = ".") -> int | float | None:
    """Return the number that a text spells, or None. An ambiguous one, like "1,234", is an InputError."""
    numeral = _NUMERAL.fullmatch(text.translate(_PLAIN_SIGNS))
    if not numeral or not (digits := _plain_digits(numeral["digits"], decimal)):
        return None
    exponent = numeral["exponent"] or ""
    if digits.isdigit() and exponent[1:].isdigit():
        return None
    if digits.isdigit() and not exponent and not numeral["percent"]:
        return int(numeral["sign"] + digits)
    number = float(numeral["sign"] + digits + exponent) / (100 if numeral["percent"] else 1)
    return round_number(number) if math.isfinite(number) else None


def _decimal_marks(texts: Iterable[str]) -> set[str]:
    """Return the marks that these texts use beyond doubt: "1,5" shows a comma, and "1,500" shows nothing."""
    marks = set()
    for text in texts:
        if numeral := _NUMERAL.fullmatch(text.translate(_PLAIN_SIGNS)):
            digits = numeral["digits"]
            grouped = _GROUPED.fullmatch(digits)
            if grouped["fraction"] if grouped else _FRACTION.fullmatch(digits):
                marks.add(digits.rstrip("0123456789")[-1])
    return marks


def decimal_mark(texts: list[str], *, prefers_comma: bool = False) -> DecimalMark:
    """Return a sheet's decimal mark. It is "either", so that "1.200" is refused, where a point may mark thousands."""
    marks = _decimal_marks(texts)
    if marks == {"."}:
        return "."
    if prefers_comma:
        return "," if marks == {","} else "either"
    return "either" if marks == {","} or (not marks and any(map(_may_be_thousands, texts))) else "."


def _may_be_thousands(text: str) -> bool:
    """Return whether a text is like "1.200", which few would write for 1.2."""
    return _ROUND_THOUSANDS.fullmatch(text) is not None


def is_accounting_number(text: str) -> bool:
    """Return whether a text is a number as accounts show it: "$3", "3 €", "(3)" or "3-"."""
    return _ACCOUNTING.fullmatch(text.translate(_PLAIN_SIGNS)) is not None


def is_garbled_number(text: str) -> bool:
    """Return whether a text may be a number with a typo or a remark, such as "1O" or "3 gold"."""
    return _GARBLED.fullmatch(text.translate(_PLAIN_SIGNS)) is not None


def _plain_digits(digits: str, decimal: DecimalMark) -> str | None:
    """Return the digits with no thousands marks, and a point for the decimal mark."""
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
            raise _ambiguity_error(digits, whole, digits.replace(",", "."))
        if grouped["gap"] == ",":
            raise _ambiguity_error(digits, whole, f"the list [{digits}]")
        return whole
    if fraction and "," in digits:
        raise _ambiguity_error(digits, digits.replace(",", "."), f"the list [{digits}]")
    return digits if fraction else None


def _ambiguity_error(digits: str, one: str, other: str) -> InputError:
    return InputError(f"{digits!r} is ambiguous: it could mean {one} or {other}. Write the one you mean.")


# Text and lists.


class _Quoted(str):
    """A list item that was written in quotes, so it stays text."""


class No(str):
    """The word "no" in a cell. It is still that text, but `if card.is_safe:` takes it as it was meant."""

    def __bool__(self) -> bool:
        return False


def clean_text(text: str) -> str:
    """Return text as it looks: trimmed, with plain spaces and line ends, and no invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def convert(text: str, decimal: DecimalMark = ".") -> Any:
    """Return the value that a cell's text stands for. An ambiguous number, like "1,234", is an InputError.

    >>> convert(" [1, TRUE, [2.5, 'a, b']] ")
    [1, True, [2.5, 'a, b']]
    """
    text = clean_text(text)
    items = _split_list(text)
    return _convert_item(text, decimal) if items is None else _convert_item(items)


def _convert_item(item: Item, decimal: DecimalMark = ".") -> Any:
    if isinstance(item, list):
        return [_convert_item(inner) for inner in item]
    if isinstance(item, _Quoted):
        return str(item)
    if item.lower() == "no":
        return No(item)
    number = parse_number(item, decimal)
    return _BOOLEANS.get(item.lower(), item) if number is None else number


def _split_list(text: str) -> list[Item] | None:
    """Return the unconverted items of "[a, [b, c]]", or None for text that is no list, like "[Tap] draw [2]"."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    outermost: list[Item] = []
    unclosed = [outermost]
    wants_item = True
    for token in _TOKEN.finditer(text, 1):
        if not unclosed:
            return None
        if token["mark"] == "]":
            unclosed.pop()
        elif token["mark"] == ",":
            if wants_item:
                unclosed[-1].append("")
        elif not wants_item:
            return None
        elif token["mark"] == "[":
            if len(unclosed) == _MAX_LIST_DEPTH:
                raise InputError(f"lists are nested deeper than the limit of {_MAX_LIST_DEPTH}.")
            inner: list[Item] = []
            unclosed[-1].append(inner)
            unclosed.append(inner)
        else:
            unclosed[-1].append(_Quoted(token["quoted"][1:-1]) if token["quoted"] else token["bare"].strip())
        wants_item = token["mark"] in ("[", ",")
    return None if unclosed else outermost


# Declared types.


class CollectionType(NamedTuple):
    """The collection that an annotation asks for, and the types of its items."""

    kind: type
    items: tuple[Any, ...]  # as a tuple's annotation has them: (int, str), or (int, ...) for any number

    def item_hints(self, length: int) -> tuple[Any, ...]:
        if self.items[-1] is ...:
            return self.items[:1] * length
        if length != len(self.items):
            raise InputError(f"{len(self.items)} items are needed, not {length}.")
        return self.items


def collection_of(hint: Any) -> CollectionType | None:
    """Return the collection that an annotation asks for, or allows in a union."""
    for member in _members(hint):
        origin, items = get_origin(member) or member, get_args(member)
        if origin in _COLLECTION_TYPES:
            return CollectionType(
                _COLLECTION_TYPES[origin], items if origin is tuple and items else (*(items or [Any]), ...)
            )
    return None


def is_supported(hint: Any) -> bool:
    """Return whether `coerce_cell` can give this type."""
    if len(members := _members(hint)) > 1:
        return all(map(is_supported, members))
    if collection := collection_of(hint):
        return all(item is ... or is_supported(item) for item in collection.items)
    return hint in (Any, object, NoneType, *_SCALAR_TYPES) or bool(_choices(hint))


def coerce_cell(hint: Any, text: str, decimal: DecimalMark) -> Any:
    """Return a cell's text as the type `hint`. Knowing the type settles what `convert` must guess."""
    members = _members(hint)
    if text == "" and NoneType in members:
        return None
    if hint in (Any, object):
        return convert(text, decimal)
    items = _split_list(text) if collection_of(hint) else None
    return _coerce(hint, text, decimal) if items is None else _coerce(hint, items, ".")


def _coerce(hint: Any, item: Item, decimal: DecimalMark) -> Any:
    if hint in (Any, object):
        return _convert_item(item, decimal)
    if len(_members(hint)) > 1:
        return _coerce_to_union(_members(hint), item, decimal)
    if collection := collection_of(hint):
        items = item if isinstance(item, list) else _bare_list(item, decimal)
        hints = collection.item_hints(len(items))
        return collection.kind(_coerce(*pair, decimal) for pair in zip(hints, items, strict=True))
    if isinstance(item, list):
        raise InputError(f"one value is needed, not the list {item}.")
    if choices := _choices(hint):
        return _choose(choices, item)
    if hint is str:
        return str(item)
    if hint is bool and item.lower() in _YES + _NO:
        return item.lower() in _YES
    if hint in (int, float):
        number = parse_number(item, "," if _decimal_marks([item]) == {","} else decimal)
        if isinstance(number, int | hint):
            return hint(number)
    raise InputError(f"{_SCALAR_TYPES.get(hint, 'nothing')} is needed, not {repr(item) if item else 'a blank'}.")


def _coerce_to_union(members: Sequence[Any], item: Item, decimal: DecimalMark) -> Any:
    if item == "" and NoneType in members:
        return None
    # Any text is a str and a list of one, so those come last; 1 is an int before it is true.
    order = {int: 0, float: 1, str: 3}
    ranked = sorted(members, key=lambda member: 4 if collection_of(member) else order.get(member, 2))
    *others, last = [member for member in ranked if member is not NoneType]
    for member in others:
        with suppress(InputError):
            return _coerce(member, item, decimal)
    return _coerce(last, item, decimal)


def _bare_list(text: str, decimal: DecimalMark) -> list[Item]:
    """Return the items of a list that is written without its brackets."""
    if decimal == "," and _decimal_marks([text]):
        return [text]
    items = _split_list(f"[{text}]")
    if items is None:
        raise InputError(f"a list like [a, b] is needed, not {text!r}. Check its brackets.")
    return items


def _choices(hint: Any) -> dict[str, Any]:
    """Return the values of a Literal or an Enum, by their spellings."""
    if get_origin(hint) is Literal:
        return {str(choice): choice for choice in get_args(hint)}
    if isinstance(hint, type) and issubclass(hint, Enum):
        return dict(hint.__members__) | {str(member.value): member for member in hint}
    return {}


def _choose(choices: dict[str, Any], text: str) -> Any:
    def normalize(spelling: str) -> list[str]:
        return spelling.casefold().replace("_", " ").split()

    for spelling in (text, *(spelling for spelling in choices if normalize(spelling) == normalize(text))):
        if spelling in choices:
            return choices[spelling]
    raise InputError(f"{repr(text) if text else 'a blank'} is not one of the choices. {nearest(text, choices)}")


def _members(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def simple_type_of(annotation: object, default: object) -> type | None:
    """Return the simple type that an annotation names, else that of the default. None if anything goes."""
    written = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    for kind in _SIMPLE_TYPES:
        if written.partition("[")[0] == kind.__name__:
            return kind
    return type(default) if type(default) in _SIMPLE_TYPES and written in ("", "_empty") else None


def coerce_value(value: Any, kind: type | None, what: str) -> Any:
    """Return `value` as a `kind`, if nothing is lost that way. Text is read as a sheet's cell would be."""
    if isinstance(value, str) and kind is not str:
        try:
            value = convert(value, "either" if kind is int else ".")  # 1.000 is no way to write 1
        except InputError as error:
            raise InputError(f"{what}: {error}") from None
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
    if kind is None or (type(value) is kind and kind is not float):
        return value
    if is_number and (
        kind in (float, str) or (kind is int and value == int(value)) or (kind is bool and value in (0, 1))
    ):
        return kind(value)
    if kind is bool and str(value).casefold() in ("yes", "no", "on", "off"):
        return str(value).casefold() in ("yes", "on")
    if kind in (list, tuple) and isinstance(value, list | tuple):
        return kind(value)
    advice = " To allow fractions, declare it a float." if kind is int and is_number else ""
    raise InputError(f"{what} must be {_SIMPLE_TYPES[kind]}, not {value!r}.{advice}")
