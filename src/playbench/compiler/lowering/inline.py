"""The table of built-ins that are written out where they are called, so that no generator or lambda is made for them.

Each entry takes the call's arguments as syntax trees, under the built-in's own signature. If they do not fit it, or
it returns None before writing anything, the stand-in from `library/` is called instead.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, TypeVar

from playbench.compiler.functions import ANY_FUNCTION
from playbench.compiler.lookups import LookupSite
from playbench.compiler.lowering.builder import UNKNOWN, Value

if TYPE_CHECKING:
    from playbench.compiler.lowering.calls import Calls

F = TypeVar("F", bound=Callable[..., Value | None])

INLINE: Final[dict[int, Callable[..., Value | None]]] = {}
"""By the id of the built-in."""

_NONE: Final = ast.Constant(None)


def inline(built_in: object) -> Callable[[F], F]:
    def enter(function: F) -> F:
        INLINE[id(built_in)] = function
        return function

    return enter


# Consumers of iterables.


def _search(w: Calls, items: ast.expr, wanted: bool) -> Value:
    result, found = w.temporary(w.constant(not wanted).code, bool), w.name("found")
    with w.start_loop(items) as item, w.block(f"if ({'!' * (not wanted)}{w.truth(w.whole(item))})"):
        w.emit(f"{result.code} = {w.constant(wanted).code};")
        w.emit(f"goto {found};")
    w.place(found)
    return result


@inline(any)
def _any(w: Calls, items: ast.expr, /) -> Value:
    return _search(w, items, True)


@inline(all)
def _all(w: Calls, items: ast.expr, /) -> Value:
    return _search(w, items, False)


@inline(sum)
def _sum(w: Calls, items: ast.expr, /, start: ast.expr | None = None) -> Value:
    loop = w.start_loop(items)
    total = w.temporary(f"sum_start({w.value(start).code})" if start else "INT(0)").code
    with loop as item:
        w.emit(f"{total} = sum_step({total}, {w.whole(item).code});")
    return w.temporary(f"IS_SMALL({total}) ? {total} : sum_end({total})")


def _extreme(
    w: Calls, beats: str, values: tuple[ast.expr, ...], key: ast.expr, default: ast.expr | None
) -> Value | None:
    if len(values) > 1 and key is _NONE and default is None:
        best, *others = [w.value(value) for value in values]
        for other in others:
            best = w.temporary(f"{beats}({other.code}, {best.code}) ? {other.code} : {best.code}")
        return best
    if len(values) != 1:
        return None
    loop = w.start_loop(values[0])
    key_of, otherwise = w.function_of(key), default and w.temporary(w.value(default).code)
    best, best_key = w.temporary("0"), w.temporary("0").code
    with loop as item:
        value = w.temporary(w.whole(item).code)
        own_key = key_of(value).code
        w.emit(
            f"if (!{best.code} || {beats}({own_key}, {best_key})) {best.code} = {value.code}, {best_key} = {own_key};"
        )
    w.emit(f"if (!{best.code}) {f'{best.code} = {otherwise.code}' if otherwise else 'throw_error(VALUE_ERROR)'};")
    return best


@inline(min)
def _min(w: Calls, /, *values: ast.expr, key: ast.expr = _NONE, default: ast.expr | None = None) -> Value | None:
    return _extreme(w, "is_lt", values, key, default)


@inline(max)
def _max(w: Calls, /, *values: ast.expr, key: ast.expr = _NONE, default: ast.expr | None = None) -> Value | None:
    return _extreme(w, "is_gt", values, key, default)


@inline(next)
def _next(w: Calls, items: ast.expr, default: ast.expr | None = None, /) -> Value | None:
    if not isinstance(items, ast.GeneratorExp):
        return None
    loop = w.start_loop(items)
    result, found = w.temporary(w.value(default).code if default else "0"), w.name("found")
    with loop as item:
        w.emit(f"{result.code} = {w.whole(item).code};")
        w.emit(f"goto {found};")
    if default is None:
        w.emit("throw_error(STOP_ITERATION);")
    w.place(found)
    return result


def _listing(w: Calls, items: ast.expr) -> Callable[[], Value]:
    """Work out an iterable now. Return what will write the making of a new list of its items."""
    is_looped = isinstance(items, ast.Call) and (
        any(w.known(items.func) is one for one in (zip, enumerate)) or getattr(items.func, "attr", "") == "values"
    )
    if not is_looped and not isinstance(items, ast.GeneratorExp):
        iterable = w.value(items).code
        return lambda: w.temporary(f"to_list({iterable})", list)
    loop = w.start_loop(items)

    def make() -> Value:
        made = w.temporary("new_list()", list)
        with loop as item:
            w.emit(f"list_append({made.code}, {w.whole(item).code});")
        return made

    return make


@inline(list)
def _list(w: Calls, items: ast.expr, /) -> Value:
    return _listing(w, items)()


def _taking_a_list(cls: type) -> None:
    """Enter a class that uses up its one argument before it does anything else."""

    @inline(cls)
    def construct(w: Calls, items: ast.expr, /) -> Value | None:
        return w.call_known(cls, [_listing(w, items)().code], {}) if isinstance(items, ast.GeneratorExp) else None


for _cls in (tuple, set, frozenset, Counter):
    _taking_a_list(_cls)


@inline(dict)
def _dict(w: Calls, items: ast.expr | None = None, /) -> Value:
    made = w.temporary("new_dict()", dict)
    if isinstance(items, ast.GeneratorExp) or (isinstance(items, ast.Call) and w.known(items.func) is zip):
        with w.start_loop(items) as item:
            key, value = w.unpacked(item, 2)
            w.emit(f"dict_add({made.code}, {w.whole(key).code}, {w.whole(value).code});")
    elif items:
        w.emit(f"dict_update({made.code}, {w.value(items).code});")
    return made


@inline(sorted)
def _sorted(w: Calls, items: ast.expr, /, *, key: ast.expr = _NONE, reverse: ast.expr | None = None) -> Value:
    listing, key_of = _listing(w, items), w.function_of(key)
    is_reversed = w.temporary(w.value(reverse).code).code if reverse else "FALSE"
    keys = made = listing()
    if key is not _NONE:
        keys, at = w.temporary(f"list_copy({made.code})"), w.declare("at", "I")
        with w.block(f"for ({at} = 0; {at} < LENGTH({keys.code}); {at}++)"):
            own_key = key_of(w.temporary(f"ITEMS({keys.code})[{at}]"))
            w.emit(f"ITEMS({keys.code})[{at}] = {own_key.code};")
    w.emit(f"list_sort({made.code}, {keys.code}, {is_reversed});")
    return made


# Classes and attributes.


@inline(isinstance)
def _isinstance(w: Calls, value: ast.expr, classes: ast.expr, /) -> Value:
    code = w.value(value).code
    if (known := w.known_classes(classes)) is not None:
        return w.temporary(f"BOOL({w.program.lookups.class_test(known)}({code}))", bool)
    return w.temporary(f"BOOL(is_instance_slow({code}, {w.value(classes).code}))", bool)


def _note_name(w: Calls, name: ast.expr) -> None:
    """Have the members translated that a name given to `getattr` may mean."""
    w.function.callees.add(ANY_FUNCTION)
    first = name.left if isinstance(name, ast.BinOp) else name.values[0] if isinstance(name, ast.JoinedStr) else name
    if isinstance(known := w.known(first), str):
        w.program.lookups.note_lookup(known.partition("%")[0], is_prefix=first is not name)
    elif w.definition.is_designers:
        w.program.lookups.note_lookup("", is_prefix=True)


@inline(getattr)
def _getattr(w: Calls, holder: ast.expr, name: ast.expr, default: ast.expr | None = None, /) -> Value:
    if default is None and isinstance(known := w.known(name), str):
        return w.attribute(w.value(holder), known)
    _note_name(w, name)
    codes = ", ".join([w.value(one).code for one in (holder, name, default) if one])
    return w.temporary(f"{'get_attribute_or' if default else 'get_attribute'}({codes})")


@inline(hasattr)
def _hasattr(w: Calls, holder: ast.expr, name: ast.expr, /) -> Value | None:
    if not isinstance(known := w.known(name), str):
        return None
    value = w.value(holder)
    return w.temporary(f"{w.dispatch(LookupSite('has', known, value.cls))}({value.code})", bool)


@inline(setattr)
def _setattr(w: Calls, holder: ast.expr, name: ast.expr, value: ast.expr, /) -> None:
    _note_name(w, name)
    if isinstance(known := w.known(name), str):
        w.program.lookups.note_store(known, None, w.definition.is_designers)
    elif w.definition.is_designers:
        w.program.open()


@inline(object.__setattr__)
def _force(w: Calls, holder: ast.expr, name: ast.expr, value: ast.expr, /) -> Value | None:
    if not isinstance(known := w.known(name), str) or w.known(holder) is not UNKNOWN:
        w.program.open()
        return None
    target = w.value(holder)
    w.program.lookups.note_store(known, target.cls, w.definition.is_designers)
    w.emit(f"{w.dispatch(LookupSite('force', known, target.cls))}({target.code}, {w.value(value).code});")
    return w.constant(None)
