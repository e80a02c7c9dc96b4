"""The built-in functions. `lowering/inline.py` has quicker forms of those that loop."""

import _string  # type: ignore[import-not-found]
import builtins
import copy
import dataclasses
import itertools
import string
import time
import types
import typing
from collections.abc import Iterator
from typing import Any

from playbench.compiler.library.registry import MISSING, NO_DEFAULT, c, left_to_python, pure, replaces

for _function in (ascii, bin, chr, hex, issubclass, oct, ord):
    pure(_function)


@pure
def _in_python(name: str, *arguments: Any, **keywords: Any) -> Any:
    return getattr(builtins, name)(*arguments, **keywords)


@left_to_python
def _print(*words: Any, **options: Any) -> None:
    print(*words, **options)


# Numbers.


@replaces(abs)
def abs_(number: Any, /) -> Any:
    return c.absolute(number)


@replaces(bool)
def bool_(value: Any = False, /) -> bool:
    return True if value else False  # noqa: SIM210 (which would call this)


@replaces(int)
def int_(value: Any = 0, base: Any = MISSING) -> Any:
    return c.to_int(value) if base is MISSING else _in_python("int", value, base)


@replaces(float)
def float_(value: Any = 0.0, /) -> Any:
    return c.to_float(value)


@replaces(round)
def round_(number: Any, ndigits: Any = None) -> Any:
    return c.round_even(number) if ndigits is None else _in_python("round", number, ndigits)


@replaces(divmod)
def divmod_(a: Any, b: Any, /) -> Any:
    return (a // b, a % b) if isinstance(a, int | float) and isinstance(b, int | float) else _in_python("divmod", a, b)


@replaces(pow)
def pow_(base: Any, exp: Any, mod: Any = None) -> Any:
    return base**exp if mod is None else _in_python("pow", base, exp, mod)


@replaces(int)
class Int:
    def bit_count(self) -> Any:
        return c.bit_count(self)

    def bit_length(self) -> Any:
        return c.bit_length(self)


# Text.


@replaces(str)
def str_(value: Any = "", /) -> Any:
    return c.to_str(value)


@replaces(repr)
def repr_(value: Any, /) -> Any:
    return c.to_repr(value)


@replaces(format)
def format_(value: Any, specification: str = "", /) -> Any:
    return c.format_value(value, specification)


@replaces(print)
def print_(*words: Any, **options: Any) -> None:
    _print(*[str(word) for word in words], **options)


@replaces(str)
class Str:
    def join(self, parts: Any, /) -> Any:
        return c.str_join(self, parts)

    def startswith(self, prefix: Any, *span: Any) -> Any:
        if type(prefix) is str and not span:
            return c.str_starts_with(self, prefix)
        return _str_method("startswith", self, prefix, *span)

    def endswith(self, suffix: Any, *span: Any) -> Any:
        if type(suffix) is str and not span:
            return c.str_ends_with(self, suffix)
        return _str_method("endswith", self, suffix, *span)

    def format(self, /, *values: Any, **named: Any) -> Any:
        pieces, parts = _template(self), []
        if pieces is None:
            return _str_method("format", self, *values, **named)
        for literal, name, steps, conversion, specification in pieces:
            parts.append(literal)
            if name is None:
                continue
            value = values[name] if type(name) is int else named[name]
            for is_attribute, step in steps:
                value = getattr(value, step) if is_attribute else value[step]
            if conversion:
                value = str(value) if conversion == "s" else repr(value)
            parts.append(format(value, specification))
        return "".join(parts)


@pure
def _str_method(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    return getattr(str, name)(*arguments, **keywords)


@pure
def _template(text: Any) -> tuple[Any, ...] | None:
    """Return the pieces of a format string, with its fields numbered, or None if it is of a rare kind."""
    pieces, names, numbers = [], [], itertools.count()
    for literal, field, specification, conversion in string.Formatter().parse(text):
        name, steps = (None, ()) if field is None else _string.formatter_field_name_split(field)
        if "{" in (specification or "") or conversion not in (None, "s", "r"):
            return None
        names.append(name)
        pieces.append((literal, next(numbers) if name == "" else name, tuple(steps), conversion, specification))
    return None if "" in names and int in map(type, names) else tuple(pieces)


# Objects.


@replaces(len)
def len_(value: Any, /) -> Any:
    return c.length(value)


@replaces(hash)
def hash_(value: Any, /) -> Any:
    return c.hash_value(value)


@replaces(id)
def id_(value: Any, /) -> Any:
    return c.identity(value)


@replaces(callable)
def callable_(value: Any, /) -> Any:
    return c.is_callable(value)


@replaces(type)
def type_(value: Any, /) -> Any:
    return c.class_of(value)


@replaces(isinstance)
def isinstance_(value: Any, classes: Any, /) -> bool:
    return isinstance(value, classes)


@replaces(getattr)
def getattr_(value: Any, name: str, default: Any = MISSING, /) -> Any:
    return c.get_attribute(value, name) if default is MISSING else c.get_attribute_or(value, name, default)


@replaces(hasattr)
def hasattr_(value: Any, name: str, /) -> Any:
    return c.has_attribute(value, name)


@replaces(setattr)
def setattr_(holder: Any, name: str, value: Any, /) -> Any:
    return c.set_attribute(holder, name, value)


@replaces(object.__setattr__)
def force_attribute(holder: Any, name: str, value: Any, /) -> Any:
    return c.force_attribute(holder, name, value)


@replaces(object.__new__)
def new_object(cls: type, /) -> Any:
    return c.blank_instance(cls)


@replaces(vars)
def vars_(value: Any, /) -> Any:
    return c.instance_dict(value)


@replaces(slice)
def slice_(first: Any, stop: Any = MISSING, step: Any = None, /) -> Any:
    return c.new_slice(None, first, None) if stop is MISSING else c.new_slice(first, stop, step)


@replaces(object)
class Object:
    def __init__(self) -> None:
        pass


@replaces(BaseException)
class Error:
    """Its `args` are unset if the runtime or Playbench raised it, as no message is put together for nobody."""

    _args: Any

    def __new__(cls, *args: Any, **keywords: Any) -> Any:
        error = c.blank_instance(cls)
        error._args = args
        return error

    def __init__(self, *args: Any) -> None:
        self._args = args

    @property
    def args(self) -> Any:
        if not hasattr(self, "_args"):
            c.bail("error")
        return self._args

    def __str__(self) -> str:
        args = self.args
        if len(args) != 1:
            return str(args) if args else ""
        return repr(args[0]) if isinstance(self, KeyError) else str(args[0])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join([repr(one) for one in self.args])})"


@replaces(types.SimpleNamespace)
class Namespace:
    def __init__(self, /, **attributes: Any) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)


@replaces(typing.cast)
def cast(kind: Any, value: Any) -> Any:
    return value


@replaces(time.perf_counter)
def perf_counter() -> Any:
    return c.read_clock()


@replaces(copy.copy)
def copy_(value: Any, /) -> Any:
    if hasattr(type(value), "__copy__"):
        return value.__copy__()
    return c.shallow_copy(value)


@replaces(copy.deepcopy)
def deepcopy(value: Any) -> Any:
    c.begin_copy(False)
    return c.clone(value)


@replaces(dataclasses.replace)
def replace(value: Any, /, **changes: Any) -> Any:
    return type(value)(**{name: getattr(value, name) for name in _init_fields(type(value))} | changes)


@pure
def _init_fields(cls: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(cls) if field.init)


# Iterables.


@replaces(range)
def range_(first: Any, stop: Any = MISSING, step: Any = 1, /) -> Any:
    return c.new_range(0, first, 1) if stop is MISSING else c.new_range(first, stop, step)


@replaces(iter)
def iter_(iterable: Any, sentinel: Any = MISSING, /) -> Any:
    return c.to_iterator(iterable) if sentinel is MISSING else _until(iterable, sentinel)


def _until(function: Any, sentinel: Any) -> Iterator[Any]:
    while (item := function()) != sentinel:
        yield item


@replaces(next)
def next_(iterator: Any, default: Any = NO_DEFAULT, /) -> Any:
    return c.next_or(iterator, c.UNSET) if default is NO_DEFAULT else c.next_or(iterator, default)


@replaces(reversed)
def reversed_(sequence: Any, /) -> Any:
    return c.to_reversed(sequence)


@replaces(enumerate)
def enumerate_(iterable: Any, start: int = 0) -> Any:
    return _numbered(iter(iterable), start)


def _numbered(items: Any, start: int) -> Iterator[Any]:
    for pair in enumerate(items, start):  # noqa: UP028 (this form is inlined)
        yield pair


@replaces(zip)
def zip_(*iterables: Any, strict: bool = False) -> Any:
    return _zipped([iter(iterable) for iterable in iterables], strict)


def _zipped(iterators: list[Any], strict: bool) -> Iterator[Any]:
    while iterators:
        items: list[Any] = []
        for iterator in iterators:
            item = next(iterator, MISSING)
            if item is MISSING:
                if strict and (items or any(next(other, MISSING) is not MISSING for other in iterators[1:])):
                    raise ValueError
                return
            items.append(item)
        yield tuple(items)


@replaces(map)
def map_(function: Any, iterable: Any, *others: Any) -> Any:
    if others:
        return (function(*items) for items in zip(iterable, *others, strict=False))
    return (function(item) for item in iterable)


@replaces(filter)
def filter_(function: Any, iterable: Any, /) -> Any:
    return (item for item in iterable if (item if function is None else function(item)))


@replaces(any)
def any_(items: Any, /) -> bool:
    return any(items)


@replaces(all)
def all_(items: Any, /) -> bool:
    return all(items)


@replaces(sum)
def sum_(items: Any, start: Any = 0) -> Any:
    return sum(items, start)


@replaces(min)
def min_(*values: Any, key: Any = None, default: Any = MISSING) -> Any:
    if len(values) != 1 and default is not MISSING:
        raise TypeError
    least = min(values[0] if len(values) == 1 else values, key=key, default=default)
    if least is MISSING:
        raise ValueError
    return least


@replaces(max)
def max_(*values: Any, key: Any = None, default: Any = MISSING) -> Any:
    if len(values) != 1 and default is not MISSING:
        raise TypeError
    most = max(values[0] if len(values) == 1 else values, key=key, default=default)
    if most is MISSING:
        raise ValueError
    return most


@replaces(sorted)
def sorted_(iterable: Any, *, key: Any = None, reverse: bool = False) -> Any:
    return sorted(iterable, key=key, reverse=reverse)
