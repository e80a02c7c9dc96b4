"""A cell's text as the type that a field asks for. Knowing the type settles what `convert` must guess."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from playbench.core.errors import InputError, nearest
from playbench.sheets.cells import Item, convert, convert_item, split_list
from playbench.sheets.numerals import DecimalMark, decimal_marks, parse_number

_YES = ("true", "yes", "y", "x", "1")
_NO = ("false", "no", "n", "", "0")
_KINDS = {list: list, tuple: tuple, set: set, frozenset: frozenset, Sequence: tuple}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


class CollectionType(NamedTuple):
    kind: type
    items: tuple[Any, ...]  # as a tuple's annotation has them: (int, str), or (int, ...) for any number

    def item_hints(self, length: int) -> tuple[Any, ...]:
        if self.items[-1] is ...:
            return self.items[:1] * length
        if length != len(self.items):
            raise InputError(f"{len(self.items)} items are needed, not {length}.")
        return self.items


def collection_of(hint: Any) -> CollectionType | None:
    """The collection that an annotation asks for, or allows in a union."""
    for member in _members(hint):
        origin, items = get_origin(member) or member, get_args(member)
        if origin in _KINDS:
            return CollectionType(_KINDS[origin], items if origin is tuple and items else (*(items or [Any]), ...))
    return None


def is_supported(hint: Any) -> bool:
    if len(members := _members(hint)) > 1:
        return all(map(is_supported, members))
    if collection := collection_of(hint):
        return all(item is ... or is_supported(item) for item in collection.items)
    return hint in (Any, object, NoneType, *_WANTED) or bool(_choices(hint))


def coerce_cell(hint: Any, text: str, decimal: DecimalMark) -> Any:
    members = _members(hint)
    if text == "" and NoneType in members:
        return None
    if hint in (Any, object):
        return convert(text, decimal)
    items = split_list(text) if collection_of(hint) else None
    return _coerce(hint, text, decimal) if items is None else _coerce(hint, items, ".")


def _coerce(hint: Any, item: Item, decimal: DecimalMark) -> Any:
    if hint in (Any, object):
        return convert_item(item, decimal)
    if len(_members(hint)) > 1:
        return _one_of(_members(hint), item, decimal)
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
        number = parse_number(item, "," if decimal_marks([item]) == {","} else decimal)
        if isinstance(number, int | hint):
            return hint(number)
    raise InputError(f"{_WANTED.get(hint, 'nothing')} is needed, not {repr(item) if item else 'a blank'}.")


def _one_of(members: Sequence[Any], item: Item, decimal: DecimalMark) -> Any:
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
    """Where a list is wanted, its brackets may be left out."""
    if decimal == "," and decimal_marks([text]):
        return [text]
    items = split_list(f"[{text}]")
    if items is None:
        raise InputError(f"a list like [a, b] is needed, not {text!r}. Check its brackets.")
    return items


def _choices(hint: Any) -> dict[str, Any]:
    """The values of a Literal or an Enum, by their spellings."""
    if get_origin(hint) is Literal:
        return {str(choice): choice for choice in get_args(hint)}
    if isinstance(hint, type) and issubclass(hint, Enum):
        return dict(hint.__members__) | {str(member.value): member for member in hint}
    return {}


def _choose(choices: dict[str, Any], text: str) -> Any:
    def loose(spelling: str) -> list[str]:
        return spelling.casefold().replace("_", " ").split()

    for spelling in (text, *(spelling for spelling in choices if loose(spelling) == loose(text))):
        if spelling in choices:
            return choices[spelling]
    raise InputError(f"{repr(text) if text else 'a blank'} is not one of the choices. {nearest(text, choices)}")


def _members(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
