"""Deep copies of game state, which keep aliases and share whatever cannot change."""

import copy
from collections.abc import Callable
from enum import Enum
from functools import cache, partial
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from playbench.core.attributes import attributes
from playbench.core.errors import RulesError
from playbench.core.record import Record

Memo = dict[int, Any]
"""The copy of each object met so far, by the `id` of its original."""

_UNCHANGING = frozenset({type(None), bool, int, float, complex, str, bytes, range, BuiltinFunctionType, Record})


def clone(value: Any, memo: Memo) -> Any:
    """A copy of `value`. To share an object rather than copy it, enter it in `memo` as its own copy."""
    kind: type = type(value)
    if kind in _UNCHANGING:
        return value
    if id(value) in memo:
        return memo[id(value)]
    return _method_for(kind)(value, memo)


def copier_for(value: Any) -> Callable[[], Any] | None:
    """The quickest way to get copy after copy of `value`; None if it cannot change and needs none."""
    memo: Memo = {}
    if clone(value, memo) is value:
        return None
    if len(memo) == 1 and type(value) in (list, dict, set):
        return value.copy  # type: ignore[no-any-return]
    return lambda: clone(value, {})


@cache
def _method_for(kind: type) -> Callable[[Any, Memo], Any]:
    exact: dict[type, Callable[[Any, Memo], Any]] = {
        list: _clone_list,
        dict: _clone_dict,
        set: _clone_set,
        tuple: _clone_frozen,
        frozenset: _clone_frozen,
        FunctionType: _clone_function,
        MethodType: lambda method, memo: MethodType(method.__func__, clone(method.__self__, memo)),
    }
    if kind in exact:
        return exact[kind]
    if issubclass(kind, Enum | type | ModuleType) or kind is object:
        return lambda value, memo: value
    is_ordinary = "__mypyc_attrs__" in vars(kind) or (kind.__new__ is object.__new__ and kind.__module__ != "builtins")
    if is_ordinary and not hasattr(kind, "__deepcopy__"):
        return partial(_clone_instance, kind)
    return _clone_other


def _clone_list(original: list[Any], memo: Memo) -> list[Any]:
    memo[id(original)] = twin = original.copy()
    for position, item in enumerate(original):
        if type(item) not in _UNCHANGING:
            twin[position] = clone(item, memo)
    return twin


def _clone_dict(original: dict[Any, Any], memo: Memo) -> dict[Any, Any]:
    twin: dict[Any, Any] = {}
    memo[id(original)] = twin
    for key, item in original.items():
        twin[clone(key, memo)] = clone(item, memo)
    return twin


def _clone_set(original: set[Any], memo: Memo) -> set[Any]:
    twin: set[Any] = set()
    memo[id(original)] = twin
    twin.update(clone(item, memo) for item in original)
    return twin


def _clone_frozen(original: tuple[Any, ...] | frozenset[Any], memo: Memo) -> Any:
    items = [clone(item, memo) for item in original]
    if all(new is old for new, old in zip(items, original, strict=True)):
        return original
    return memo.setdefault(id(original), type(original)(items))


def _clone_function(original: FunctionType, memo: Memo) -> FunctionType:
    """A lambda that mentions `self` or a player must mention the copy's."""
    if not original.__closure__ and not original.__defaults__:
        return original
    cells = tuple(type(cell)() for cell in original.__closure__ or ())
    twin = FunctionType(original.__code__, original.__globals__, original.__name__, None, cells)
    memo[id(original)] = twin
    twin.__defaults__ = clone(original.__defaults__, memo)
    twin.__kwdefaults__ = original.__kwdefaults__
    for new, old in zip(cells, original.__closure__ or (), strict=True):
        new.cell_contents = clone(old.cell_contents, memo)
    return twin


def _clone_instance(kind: Any, original: object, memo: Memo) -> object:
    memo[id(original)] = twin = kind.__new__(kind)
    for name, value in attributes(original).items():
        object.__setattr__(twin, name, clone(value, memo))
    return twin


def _clone_other(original: object, memo: Memo) -> object:
    try:
        return copy.deepcopy(original, memo)
    except TypeError:
        raise RulesError(
            f"A {type(original).__name__} cannot be copied, so it cannot be kept on the game or a player. "
            "Keep plain data instead, such as a list and a position in it."
        ) from None
