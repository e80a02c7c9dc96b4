"""Deep copies of game state, which keep aliases and share whatever is immutable.

A `Copier` makes one copy. A `CopyPlan` makes many copies of one object, each for much less.
"""

import copy
from collections.abc import Callable
from enum import Enum
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any, Final

from playbench.core.errors import RulesError
from playbench.core.record import Record
from playbench.core.serialize import force_attribute, slots_of

_UNSET: Final = object()
_IMMUTABLE_TYPES: Final = (int, str, float, complex, bytes, range, type, Enum, ModuleType, BuiltinFunctionType, Record)

# How a `CopyPlan` makes a link.
_ITEM: Final = 0
_MEMBER: Final = 1
_SLOT: Final = 2
_FROZEN_SLOT: Final = 3
_ENTRY: Final = 4

_SHARED: Final = -1
"""In place of a node's number, for a value that is not copied."""


class AttributeLayout:
    """How the instances of one class are copied."""

    def __init__(self, kind: Any) -> None:
        is_simple = kind.__new__ is object.__new__ and kind.__module__ != "builtins"
        self.is_immutable: bool = kind is object or issubclass(kind, _IMMUTABLE_TYPES) or hasattr(kind, "_is_immutable")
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
        self._memo: dict[int, Any] = {}

    def copy_of(self, original: object) -> Any:
        """Return the copy that was made of `original`, or None if it has not been met."""
        return self._memo.get(id(original))

    def pair(self, original: object, duplicate: object) -> None:
        """Use `duplicate` as the copy of `original` from now on."""
        self._memo[id(original)] = duplicate

    def clone(self, value: Any) -> Any:
        if is_atom(value):
            return value
        duplicate = self.copy_of(value)
        if duplicate is not None:
            return duplicate
        if len(self._shared) > 0 and id(value) in self._shared:
            return value
        kind = type(value)
        if kind is list:
            return self._copy_list(value)
        if kind is dict or kind is set:
            return self._copy_dict_or_set(value)
        if kind is tuple or kind is frozenset:
            return self._copy_frozen(value)
        layout = layout_of(kind)
        if layout.is_immutable:
            return value
        return self._copy_instance(value, layout) if layout.is_ordinary else self._copy_other(value)

    def _copy_list(self, original: list[Any]) -> list[Any]:
        duplicate = original.copy()
        self.pair(original, duplicate)
        for position, item in enumerate(original):
            if not is_atom(item):
                duplicate[position] = self.clone(item)
        return duplicate

    def _copy_dict_or_set(self, original: Any) -> Any:
        duplicate = type(original)()
        self.pair(original, duplicate)
        if isinstance(original, dict):
            for name, item in original.items():
                duplicate[self.clone(name)] = self.clone(item)
        else:
            duplicate.update([self.clone(item) for item in original])
        return duplicate

    def _copy_frozen(self, original: Any) -> Any:
        items = [self.clone(item) for item in original]
        if all(new is old for new, old in zip(items, original)):  # noqa: B905 (strict is slow)
            return original
        return type(original)(items)

    def _copy_instance(self, original: Any, layout: AttributeLayout) -> Any:
        duplicate = layout.new(type(original))
        self.pair(original, duplicate)
        self.fill(duplicate, original, layout)
        if layout.has_dict:
            duplicate.__dict__.update({name: self.clone(value) for name, value in original.__dict__.items()})
        return duplicate

    def fill(self, duplicate: Any, original: Any, layout: AttributeLayout) -> None:
        """Copy the attributes that are in no `__dict__`."""
        for name in layout.slots:
            value = getattr(original, name, _UNSET)
            if value is _UNSET:
                continue
            if layout.is_frozen:
                force_attribute(duplicate, name, self.clone(value))
            else:
                setattr(duplicate, name, self.clone(value))

    def _copy_other(self, original: Any) -> Any:
        if isinstance(original, FunctionType):
            return self._copy_function(original)
        if isinstance(original, MethodType):
            return MethodType(original.__func__, self.clone(original.__self__))
        if isinstance(original, tuple) and not hasattr(original, "__dict__") and all(map(is_atom, original)):
            return original  # a named tuple, such as a playing card
        self._memo |= self._shared  # `deepcopy` shares our memo
        try:
            return copy.deepcopy(original, self._memo)
        except TypeError:
            raise RulesError(
                f"A {type(original).__name__} cannot be copied, so it cannot be kept on the game or a player. "
                "Keep plain data instead, such as a list and a position in it."
            ) from None

    def _copy_function(self, original: Any) -> Any:
        """Copy a function with its closure, so that a lambda that mentions `self` mentions the copy."""
        closure = original.__closure__ or ()
        if not closure and not original.__defaults__:
            return original
        cells = tuple([CellType() for _ in closure])
        duplicate = FunctionType(original.__code__, original.__globals__, original.__name__, None, cells)
        self.pair(original, duplicate)
        duplicate.__defaults__ = self.clone(original.__defaults__)
        duplicate.__kwdefaults__ = original.__kwdefaults__
        for position in range(len(cells)):
            cells[position].cell_contents = self.clone(closure[position].cell_contents)
        return duplicate


def copier_for(value: Any) -> Callable[[], Any] | None:
    """Return the quickest way to get copy after copy of `value`; None if it cannot change and needs none."""
    if Copier({}).clone(value) is value:
        return None
    if type(value) in (list, dict, set) and all(map(is_atom, value.values() if isinstance(value, dict) else value)):
        shallow: Callable[[], Any] = value.copy
        return shallow
    return lambda: Copier({}).clone(value)


def is_atom(value: object) -> bool:
    """Return whether `value` is None, a number or a string, and so needs no copy."""
    kind = type(value)
    return kind is int or kind is str or value is None or kind is bool or kind is float


class _ShallowCopier(Copier):
    """A copier that copies nothing, so that its `fill` is shallow."""

    def clone(self, value: Any) -> Any:
        return value


class _Node:
    """An object of which each copy gets its own, at first shallow."""

    def __init__(self, original: Any, layout: AttributeLayout | None) -> None:
        self.original = original
        self.layout = layout
        self.contents = original
        """What a list, dict or set starts with."""


class _Link:
    """A reference from one node to another, by their numbers. `key` and `value` stand in for those `_SHARED`."""

    def __init__(self, how: int, holder: int, key: Any, key_node: int, value: Any, value_node: int) -> None:
        self.how = how
        self.holder = holder
        self.key = key
        self.key_node = key_node
        self.value = value
        self.value_node = value_node


class CopyPlan:
    """The graph of the objects in `original`, from which copies are made quickly. The original must not change."""

    def __init__(self, original: object, shared: dict[int, Any]) -> None:
        self.is_usable = True
        """False if something in the original needs a `Copier`, such as a lambda or a tuple that holds a player."""
        self._shared = shared
        self._shallow_copier = _ShallowCopier(shared)
        self._nodes: list[_Node] = []
        self._numbers: dict[int, int] = {}
        self._links: list[_Link] = []
        self._keyed_links: list[_Link] = []
        """The entries whose keys are copied too. They are linked last, as a key's hash may depend on the others."""
        self._number_of(original)
        number = 0
        while number < len(self._nodes):  # linking finds more of them
            self._find_links(number, self._nodes[number])
            number += 1
        self._links += self._keyed_links

    def copy(self) -> Any:
        """Return a copy of the original."""
        duplicates = [self._copy_shallow(node) for node in self._nodes]
        for link in self._links:
            holder = duplicates[link.holder]
            key = link.key if link.key_node == _SHARED else duplicates[link.key_node]
            value = link.value if link.value_node == _SHARED else duplicates[link.value_node]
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
        return duplicates[0]

    def _copy_shallow(self, node: _Node) -> Any:
        original, layout = node.original, node.layout
        if layout is None:
            if isinstance(original, list):
                return original.copy()
            return set(node.contents) if isinstance(original, set) else node.contents.copy()
        duplicate = layout.new(type(original))
        self._shallow_copier.fill(duplicate, original, layout)
        if layout.has_dict:
            duplicate.__dict__.update(original.__dict__)
        return duplicate

    def _number_of(self, value: Any) -> int:
        if is_atom(value) or id(value) in self._shared:
            return _SHARED
        if id(value) not in self._numbers:
            layout = None if type(value) in (list, dict, set) else layout_of(type(value))
            if layout is not None and (layout.is_immutable or not layout.is_ordinary):
                self.is_usable = self.is_usable and Copier(self._shared).clone(value) is value
                return _SHARED
            self._numbers[id(value)] = len(self._nodes)
            self._nodes.append(_Node(value, layout))
        return self._numbers[id(value)]

    def _find_links(self, number: int, node: _Node) -> None:
        original, layout = node.original, node.layout
        if layout is not None:
            kind: type = type(original)
            for name in slots_of(kind):
                self._add_link(_FROZEN_SLOT if layout.is_frozen else _SLOT, number, name, getattr(original, name, None))
            if layout.has_dict:
                for name, value in original.__dict__.items():
                    self._add_link(_ENTRY, number, name, value)
        elif isinstance(original, list):
            for position, item in enumerate(original):
                self._add_link(_ITEM, number, position, item)
        elif any(self._number_of(key) != _SHARED for key in original):
            node.contents = type(original)()
            for key in original:
                how, value = (_ITEM, original[key]) if isinstance(original, dict) else (_MEMBER, None)
                self._keyed_links.append(_Link(how, number, key, self._number_of(key), value, self._number_of(value)))
        elif isinstance(original, dict):
            for key, item in original.items():
                self._add_link(_ITEM, number, key, item)
        else:
            node.contents = list(original)  # added one by one, as a `Copier` does, they come out in the same order

    def _add_link(self, how: int, holder: int, key: Any, value: Any) -> None:
        target = self._number_of(value)
        if target != _SHARED:
            self._links.append(_Link(how, holder, key, _SHARED, value, target))
