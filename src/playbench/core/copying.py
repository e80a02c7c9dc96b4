"""Deep copies of game state, which keep aliases and share whatever cannot change."""

import copy
from collections.abc import Callable
from enum import Enum
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from playbench.core.attributes import force_attribute, slots_of
from playbench.core.errors import RulesError
from playbench.core.record import Record

_UNSET: Final = object()
_UNCHANGING: Final = (complex, bytes, range, type, Enum, ModuleType, BuiltinFunctionType, Record)


class _Layout:
    """How the instances of one class are copied."""

    def __init__(self, kind: Any) -> None:
        is_compiled = "__mypyc_attrs__" in vars(kind)
        is_simple = is_compiled or (kind.__new__ is object.__new__ and kind.__module__ != "builtins")
        self.is_unchanging: bool = kind is object or issubclass(kind, _UNCHANGING)
        self.is_ordinary: bool = is_simple and not hasattr(kind, "__deepcopy__")
        self.new: Any = kind.__new__
        self.slots: list[str] = list(slots_of(kind))
        self.has_dict: bool = kind.__dictoffset__ != 0
        self.is_frozen: bool = kind.__setattr__ is not force_attribute


_LAYOUTS: Final[dict[Any, _Layout]] = {}


class Copier:
    """Makes one deep copy, in which each object is copied once however often it is met."""

    def __init__(self, shared: dict[int, Any]) -> None:
        self._shared = shared
        """The objects that are not to be copied, by `id`."""
        self.copies: dict[int, Any] = {}
        """By the `id` of the original."""

    def clone(self, value: Any) -> Any:
        if _is_atom(value):
            return value
        key: Any = id(value)
        twin = self.copies.get(key)
        if twin is not None:
            return twin
        if self._shared and key in self._shared:
            return value
        kind = type(value)
        if kind is list:
            return self._list(key, value)
        if kind is dict or kind is set:
            return self._hashed(key, value)
        if kind is tuple or kind is frozenset:
            return self._frozen(key, value)
        layout = _LAYOUTS.get(kind)
        if layout is None:
            layout = _LAYOUTS[kind] = _Layout(kind)
        if layout.is_unchanging:
            return value
        return self._instance(key, value, layout) if layout.is_ordinary else self._other(key, value)

    def _list(self, key: Any, original: list[Any]) -> list[Any]:
        twin = original.copy()
        self.copies[key] = twin
        for position in range(len(twin)):
            if not _is_atom(twin[position]):
                twin[position] = self.clone(twin[position])
        return twin

    def _hashed(self, key: Any, original: Any) -> Any:
        twin = self.copies[key] = type(original)()
        if isinstance(original, dict):
            for name, item in original.items():
                twin[self.clone(name)] = self.clone(item)
        else:
            twin.update([self.clone(item) for item in original])
        return twin

    def _frozen(self, key: Any, original: Any) -> Any:
        if all(self.clone(item) is item for item in original):
            return original
        return self.copies.setdefault(key, type(original)([self.clone(item) for item in original]))

    def _instance(self, key: Any, original: Any, layout: _Layout) -> Any:
        twin = self.copies[key] = layout.new(type(original))
        for name in layout.slots:
            value = getattr(original, name, _UNSET)
            if value is _UNSET:
                continue
            if layout.is_frozen:
                force_attribute(twin, name, self.clone(value))
            else:
                setattr(twin, name, self.clone(value))
        if layout.has_dict:
            held: dict[str, Any] = original.__dict__
            if held:
                twin.__dict__.update({name: self.clone(value) for name, value in held.items()})
        return twin

    def _other(self, key: Any, original: Any) -> Any:
        if isinstance(original, FunctionType):
            return self._function(key, original)
        if isinstance(original, MethodType):
            return MethodType(original.__func__, self.clone(original.__self__))
        self.copies.update(self._shared)
        try:
            return copy.deepcopy(original, self.copies)
        except TypeError:
            raise RulesError(
                f"A {type(original).__name__} cannot be copied, so it cannot be kept on the game or a player. "
                "Keep plain data instead, such as a list and a position in it."
            ) from None

    def _function(self, key: Any, original: Any) -> Any:
        """A lambda that mentions `self` or a player must mention the copy's."""
        closure = original.__closure__ or ()
        if not closure and not original.__defaults__:
            return original
        cells = tuple([CellType() for _ in closure])
        twin = self.copies[key] = FunctionType(original.__code__, original.__globals__, original.__name__, None, cells)
        twin.__defaults__ = self.clone(original.__defaults__)
        twin.__kwdefaults__ = original.__kwdefaults__
        for position in range(len(cells)):
            cells[position].cell_contents = self.clone(closure[position].cell_contents)
        return twin


def copier_for(value: Any) -> Callable[[], Any] | None:
    """The quickest way to get copy after copy of `value`; None if it cannot change and needs none."""
    copier = Copier({})
    if copier.clone(value) is value:
        return None
    if len(copier.copies) == 1 and type(value) in (list, dict, set):
        shallow: Callable[[], Any] = value.copy
        return shallow
    return lambda: Copier({}).clone(value)


def _is_atom(value: object) -> bool:
    return isinstance(value, (int, str, float)) or value is None
