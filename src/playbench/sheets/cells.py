"""What the text of a cell means: a number, true or false, a list, or just text."""

import re
import unicodedata
from typing import Any, TypeAlias

from playbench.core.errors import InputError
from playbench.sheets.numerals import DecimalMark, parse_number

Item: TypeAlias = "str | list[Item]"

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


class Quoted(str):
    """A list item that was written in quotes, so it stays text."""


class No(str):
    """The word "no" in a cell. It is still that text, but `if card.is_safe:` takes it as it was meant."""

    def __bool__(self) -> bool:
        return False


def clean(text: str) -> str:
    """Text as it looks: trimmed, with plain spaces and line ends, and no invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def convert(text: str, decimal: DecimalMark = ".") -> Any:
    """The value that a cell's text stands for. An ambiguous number, like "1,234", is an InputError.

    >>> convert(" [1, TRUE, [2.5, 'a, b']] ")
    [1, True, [2.5, 'a, b']]
    """
    text = clean(text)
    items = split_list(text)
    return convert_item(text, decimal) if items is None else convert_item(items)


def convert_item(item: Item, decimal: DecimalMark = ".") -> Any:
    if isinstance(item, list):
        return [convert_item(inner) for inner in item]
    if isinstance(item, Quoted):
        return str(item)
    if item.lower() == "no":
        return No(item)
    number = parse_number(item, decimal)
    return _BOOLEANS.get(item.lower(), item) if number is None else number


def split_list(text: str) -> list[Item] | None:
    """The unconverted items of "[a, [b, c]]", or None for text that is no list, like "[Tap] draw [2]"."""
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
            if len(unclosed) == MOST_LIST_DEPTH:
                raise InputError(f"lists are nested deeper than the limit of {MOST_LIST_DEPTH}.")
            inner: list[Item] = []
            unclosed[-1].append(inner)
            unclosed.append(inner)
        else:
            unclosed[-1].append(Quoted(token["quoted"][1:-1]) if token["quoted"] else token["bare"].strip())
        wants_item = token["mark"] in ("[", ",")
    return None if unclosed else outermost


MOST_LIST_DEPTH = 20
