"""Deep copies of game state."""

import copy
from collections.abc import Callable
from enum import Enum
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from playbench.core.errors import RulesError
from playbench.core.record import Record
from playbench.core.serialize import force_attribute, slots_of

# Deep copies of game state, which keep aliases and share whatever cannot change.


_UNSET: Final = object()
_UNCHANGING: Final = (int, str, float, complex, bytes, range, type, Enum, ModuleType, BuiltinFunctionType, Record)


class AttributeLayout:
    """How the instances of one class are copied."""

    def __init__(self, kind: Any) -> None:
        is_simple = kind.__new__ is object.__new__ and kind.__module__ != "builtins"
        self.is_unchanging: bool = kind is object or issubclass(kind, _UNCHANGING) or hasattr(kind, "_is_unchanging")
        self.is_ordinary: bool = is_simple and not hasattr(kind, "__deepcopy__")
        self.new: Any = kind.__new__
        self.has_dict: bool = kind.__dictoffset__ != 0
        self.is_frozen: bool = kind.__setattr__ is not force_attribute
        self.slots: tuple[str, ...] = slots_of(kind)


_LAYOUTS: Final[dict[Any, AttributeLayout]] = {}


def layout_of(kind: Any) -> AttributeLayout:
    layout = _LAYOUTS.get(kind)
    if layout is None:
        layout = _LAYOUTS[kind] = AttributeLayout(kind)
    return layout


class Copier:
    """Makes one deep copy, in which each object is copied once however often it is met."""

    def __init__(self, shared: dict[int, Any]) -> None:
        self._shared = shared
        """The objects that are not to be copied, by `id`."""
        self._twins: dict[int, Any] = {}

    def copy_of(self, original: object) -> Any:
        """None if `original` has not been met."""
        return self._twins.get(id(original))

    def pair(self, original: object, twin: object) -> None:
        self._twins[id(original)] = twin

    def clone(self, value: Any) -> Any:
        if is_atom(value):
            return value
        twin = self.copy_of(value)
        if twin is not None:
            return twin
        if len(self._shared) > 0 and id(value) in self._shared:
            return value
        kind = type(value)
        if kind is list:
            return self._list(value)
        if kind is dict or kind is set:
            return self._hashed(value)
        if kind is tuple or kind is frozenset:
            return self._frozen(value)
        layout = layout_of(kind)
        if layout.is_unchanging:
            return value
        return self._instance(value, layout) if layout.is_ordinary else self._other(value)

    def _list(self, original: list[Any]) -> list[Any]:
        twin = original.copy()
        self.pair(original, twin)
        for position, item in enumerate(original):
            if not is_atom(item):
                twin[position] = self.clone(item)
        return twin

    def _hashed(self, original: Any) -> Any:
        twin = type(original)()
        self.pair(original, twin)
        if isinstance(original, dict):
            for name, item in original.items():
                twin[self.clone(name)] = self.clone(item)
        else:
            twin.update([self.clone(item) for item in original])
        return twin

    def _frozen(self, original: Any) -> Any:
        items = [self.clone(item) for item in original]
        if all(new is old for new, old in zip(items, original)):  # noqa: B905 (strict is slow)
            return original
        return type(original)(items)

    def _instance(self, original: Any, layout: AttributeLayout) -> Any:
        twin = layout.new(type(original))
        self.pair(original, twin)
        self.fill(twin, original, layout)
        if layout.has_dict:
            twin.__dict__.update({name: self.clone(value) for name, value in original.__dict__.items()})
        return twin

    def fill(self, twin: Any, original: Any, layout: AttributeLayout) -> None:
        """Copy the attributes that are in no `__dict__`."""
        for name in layout.slots:
            value = getattr(original, name, _UNSET)
            if value is _UNSET:
                continue
            if layout.is_frozen:
                force_attribute(twin, name, self.clone(value))
            else:
                setattr(twin, name, self.clone(value))

    def _other(self, original: Any) -> Any:
        if isinstance(original, FunctionType):
            return self._function(original)
        if isinstance(original, MethodType):
            return MethodType(original.__func__, self.clone(original.__self__))
        self._twins |= self._shared  # `deepcopy` and we keep one record
        try:
            return copy.deepcopy(original, self._twins)
        except TypeError:
            raise RulesError(
                f"A {type(original).__name__} cannot be copied, so it cannot be kept on the game or a player. "
                "Keep plain data instead, such as a list and a position in it."
            ) from None

    def _function(self, original: Any) -> Any:
        """A lambda that mentions `self` or a player must mention the copy's."""
        closure = original.__closure__ or ()
        if not closure and not original.__defaults__:
            return original
        cells = tuple([CellType() for _ in closure])
        twin = FunctionType(original.__code__, original.__globals__, original.__name__, None, cells)
        self.pair(original, twin)
        twin.__defaults__ = self.clone(original.__defaults__)
        twin.__kwdefaults__ = original.__kwdefaults__
        for position in range(len(cells)):
            cells[position].cell_contents = self.clone(closure[position].cell_contents)
        return twin


def copier_for(value: Any) -> Callable[[], Any] | None:
    """The quickest way to get copy after copy of `value`; None if it cannot change and needs none."""
    if Copier({}).clone(value) is value:
        return None
    if type(value) in (list, dict, set) and all(map(is_atom, value.values() if isinstance(value, dict) else value)):
        shallow: Callable[[], Any] = value.copy
        return shallow
    return lambda: Copier({}).clone(value)


def is_atom(value: object) -> bool:
    kind = type(value)
    return kind is int or kind is str or value is None or kind is bool or kind is float


# Many deep copies of one object, for much less than a `Copier` takes for each.


# How a link is made.
_ITEM: Final = 0
_MEMBER: Final = 1
_SLOT: Final = 2
_FROZEN_SLOT: Final = 3
_ENTRY: Final = 4

_SHARED: Final = -1


class _Sharer(Copier):
    def clone(self, value: Any) -> Any:
        return value


class _Piece:
    """An object of which each copy gets its own, at first shallow."""

    def __init__(self, original: Any, layout: AttributeLayout | None) -> None:
        self.original = original
        self.layout = layout
        self.contents = original
        """What a list, dict or set starts with."""


class _Link:
    """A reference from one piece to another, by their numbers. `key` and `value` stand in for those `_SHARED`."""

    def __init__(self, how: int, holder: int, key: Any, key_piece: int, value: Any, value_piece: int) -> None:
        self.how = how
        self.holder = holder
        self.key = key
        self.key_piece = key_piece
        self.value = value
        self.value_piece = value_piece


class CopyPlan:
    """Finds out once what `master` is made of and what refers to what. The master must not change afterwards."""

    def __init__(self, master: object, shared: dict[int, Any]) -> None:
        self.is_sound = True
        """False if something in the master takes a `Copier`, such as a lambda or a tuple that holds a player."""
        self._shared = shared
        self._sharer = _Sharer(shared)
        self._pieces: list[_Piece] = []
        self._numbers: dict[int, int] = {}
        self._links: list[_Link] = []
        self._hashing: list[_Link] = []
        """These are made last, as a key's hash may depend on the others."""
        self._number_of(master)
        surveyed = 0
        while surveyed < len(self._pieces):
            self._survey(surveyed, self._pieces[surveyed])
            surveyed += 1
        self._links += self._hashing

    def cast(self) -> Any:
        """A copy of the master."""
        twins = [self._shallow(piece) for piece in self._pieces]
        for link in self._links:
            holder = twins[link.holder]
            key = link.key if link.key_piece == _SHARED else twins[link.key_piece]
            value = link.value if link.value_piece == _SHARED else twins[link.value_piece]
            if link.how == _SLOT:
                setattr(holder, key, value)
            elif link.how == _ITEM:
                holder[key] = value
            elif link.how == _ENTRY:
                holder.__dict__[key] = value
            elif link.how == _MEMBER:
                holder.add(key)
            else:
                force_attribute(holder, key, value)
        return twins[0]

    def _shallow(self, piece: _Piece) -> Any:
        original, layout = piece.original, piece.layout
        if layout is None:
            if isinstance(original, list):
                return original.copy()
            return set(piece.contents) if isinstance(original, set) else piece.contents.copy()
        twin = layout.new(type(original))
        self._sharer.fill(twin, original, layout)
        if layout.has_dict:
            twin.__dict__.update(original.__dict__)
        return twin

    def _number_of(self, value: Any) -> int:
        if is_atom(value) or id(value) in self._shared:
            return _SHARED
        if id(value) not in self._numbers:
            layout = None if type(value) in (list, dict, set) else layout_of(type(value))
            if layout is not None and (layout.is_unchanging or not layout.is_ordinary):
                self.is_sound = self.is_sound and Copier(self._shared).clone(value) is value
                return _SHARED
            self._numbers[id(value)] = len(self._pieces)
            self._pieces.append(_Piece(value, layout))
        return self._numbers[id(value)]

    def _survey(self, number: int, piece: _Piece) -> None:
        original, layout = piece.original, piece.layout
        if layout is not None:
            kind: type = type(original)
            for name in slots_of(kind):
                self._link(_FROZEN_SLOT if layout.is_frozen else _SLOT, number, name, getattr(original, name, None))
            if layout.has_dict:
                for name, value in original.__dict__.items():
                    self._link(_ENTRY, number, name, value)
        elif isinstance(original, list):
            for position, item in enumerate(original):
                self._link(_ITEM, number, position, item)
        elif any(self._number_of(key) != _SHARED for key in original):
            piece.contents = type(original)()
            for key in original:
                how, value = (_ITEM, original[key]) if isinstance(original, dict) else (_MEMBER, None)
                self._hashing.append(_Link(how, number, key, self._number_of(key), value, self._number_of(value)))
        elif isinstance(original, dict):
            for key, item in original.items():
                self._link(_ITEM, number, key, item)
        else:
            piece.contents = list(original)  # added one by one, as a `Copier` does, they come out in the same order

    def _link(self, how: int, holder: int, key: Any, value: Any) -> None:
        target = self._number_of(value)
        if target != _SHARED:
            self._links.append(_Link(how, holder, key, _SHARED, value, target))
