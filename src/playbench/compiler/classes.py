"""What the translator knows of a class: whether it can be native, its members, and the slots of its instances."""

import abc
import ast
import enum
import functools
import inspect
import typing
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CellType, FunctionType, GeneratorType, MemberDescriptorType, MethodType, NoneType, NotImplementedType
from typing import Any, Final, Literal

from playbench.compiler.functions import definition_of, is_playbench
from playbench.compiler.generated import cache_slot, generated_member, is_named_tuple
from playbench.compiler.library.functional import Compared
from playbench.compiler.library.registry import CLASSES
from playbench.compiler.words import C
from playbench.core.copying import layout_of
from playbench.core.declarations import Parameter, is_constant
from playbench.core.player import Player
from playbench.core.record import Record
from playbench.core.serialize import attributes, slots_of

FIXED_TAGS: Final[dict[type, str]] = {
    NoneType: "TAG_NONE",
    str: "TAG_STR",
    FunctionType: "TAG_FUNCTION",
    type: "TAG_CLASS",
    type(iter([])): "TAG_ITERATOR",
    GeneratorType: "TAG_GENERATOR",
    CellType: "TAG_CELL",
    NotImplementedType: "TAG_NOT_IMPLEMENTED",
    bool: "TAG_BOOL",
    int: "TAG_INT",
    float: "TAG_FLOAT",
    range: "TAG_RANGE",
    slice: "TAG_SLICE",
    MethodType: "TAG_METHOD",
    list: "TAG_LIST",
    tuple: "TAG_TUPLE",
    dict: "TAG_DICT",
    set: "TAG_SET",
    frozenset: "TAG_FROZENSET",
    Record: "TAG_RECORD",
}
"""The classes that the runtime knows."""

_OPAQUE: Final[tuple[type, ...]] = (FunctionType, type, type(iter([])), GeneratorType, CellType, MethodType)
"""The classes whose attributes only Python knows."""

_BINARY: Final = "add sub mul truediv floordiv mod pow and or xor lshift rshift matmul"
_OTHERS: Final = "lt le gt ge eq ne hash bool len iter next reversed contains getitem setitem delitem missing call"
_CONVERSIONS: Final = "getattr str repr format neg pos invert abs int float index"
SPECIAL_METHODS: Final = [
    *(f"__{prefix}{name}__" for name in _BINARY.split() for prefix in ("", "r", "i")),
    *(f"__{name}__" for name in f"{_OTHERS} {_CONVERSIONS}".split()),
]

_CONTAINERS: Final = (list, tuple, dict)
_INLINED_FOR_CONTAINERS: Final = ("__getitem__", "__setitem__", "__len__", "__iter__", "__contains__", "__bool__")
_HARMLESS_BASES: Final = (object, abc.ABC, typing.Generic, typing.Protocol)
_METACLASSES: Final = (type, abc.ABCMeta, enum.EnumType, type(typing.SupportsInt))

Kind = Literal["method", "classmethod", "staticmethod", "property", "value", "untranslated"]


@dataclass(frozen=True)
class Member:
    """Something that a class or one of its bases defines."""

    kind: Kind
    value: Any = None
    """The function, the getter or the value."""
    setter: Any = None
    base: type = object


def find_member(cls: type, name: str, is_library: Callable[[str], bool], after: type | None = None) -> Member | None:
    """Return a class's member, or its stand-in. The search begins `after` a base, as `super()` does."""
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    for base in bases:
        stand_in = object if issubclass(cls, enum.Enum) else CLASSES.get(base, object)
        for holder in stand_in.__mro__[:-1]:
            if name in vars(holder) and name not in ("__doc__", "__module__", "__hash__"):
                return _member(vars(holder)[name], base)
        if name not in vars(base) or isinstance(vars(base)[name], MemberDescriptorType | Parameter):
            continue
        if (
            issubclass(base, BaseException)
            and base.__module__ == "builtins"
            and name in ("__new__", "__init__", "__str__")
        ):
            continue
        if is_library(base.__module__) and not is_named_tuple(base):
            return Member("untranslated", base=base)
        return _member(_generated(base, name) or vars(base)[name], base)
    return None


_generated = functools.lru_cache(maxsize=4096)(generated_member)


def _member(raw: Any, base: type) -> Member:
    if isinstance(raw, classmethod | staticmethod):
        return Member("classmethod" if isinstance(raw, classmethod) else "staticmethod", raw.__func__, base=base)
    if type(raw) is property:
        return Member("property", raw.fget, raw.fset, base)
    if isinstance(raw, FunctionType | functools._lru_cache_wrapper):
        return Member("method", raw, base=base)
    if type(raw) is enum.property and raw.fget:
        return Member("property", raw.fget, base=base)
    is_descriptor = hasattr(type(raw), "__get__") or hasattr(type(raw), "__set__")
    return Member("untranslated" if is_descriptor else "value", raw, base=base)


def can_be_native(cls: type, is_library: Callable[[str], bool]) -> bool:
    """Return whether native code can hold a class's instances. Any others stay in Python."""
    if cls in FIXED_TAGS:
        return True
    if cls is object or type(cls) not in _METACLASSES or issubclass(cls, set | frozenset | Record | type):
        return False
    is_enum = issubclass(cls, enum.Enum)
    for base in cls.__mro__:
        if not is_library(base.__module__) or is_named_tuple(base):
            refused = ["__getattribute__", "__del__", *_INLINED_FOR_CONTAINERS * issubclass(cls, _CONTAINERS)]
            refused += ["__setattr__", "__delattr__"] * (not _is_frozen_dataclass(base))
            refused += ["get"] * issubclass(cls, Counter)
            if any(name in vars(base) for name in refused):
                return False
        elif is_enum:
            if base.__module__ != "enum" and base not in (int, str, object):
                return False
        elif base in (int, str) or not (base in _HARMLESS_BASES or _has_stand_in(base)):
            return False
    return True


def _has_stand_in(cls: type) -> bool:
    if issubclass(cls, BaseException):
        return cls.__module__ == "builtins" and not issubclass(cls, OSError | UnicodeError | SyntaxError)
    return cls in CLASSES and (
        cls in FIXED_TAGS or vars(CLASSES[cls]).get("__init__") is not None or hasattr(CLASSES[cls], "_export")
    )


def _is_frozen_dataclass(cls: type) -> bool:
    return bool(getattr(getattr(cls, "__dataclass_params__", None), "frozen", False))


def stand_in_hook(cls: type, name: Literal["_import", "_export"]) -> Any:
    """Return the function that converts a class's instances, if its stand-in has one."""
    return next((getattr(CLASSES[base], name) for base in cls.__mro__ if hasattr(CLASSES.get(base), name)), None)


@functools.lru_cache(maxsize=1024)
def cached_properties(cls: type) -> set[str]:
    members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    return {name for name, member in members.items() if isinstance(member, functools.cached_property)}


def attributes_of(value: object) -> dict[str, Any]:
    """Return the attributes that the native counterpart of an instance has."""
    cls: Any = type(value)
    if isinstance(value, enum.Enum):
        own = {name: held for name, held in vars(value).items() if name[0] != "_" or name[-1] != "_"}
        return own | {"name": value.name, "value": value.value, "_name_": value.name, "_value_": value.value}
    found = attributes(value)
    for name in cached_properties(cls) & found.keys():
        found[cache_slot(name)] = found.pop(name)
    if isinstance(value, BaseException):
        return found | {"_args": value.args}
    hook = stand_in_hook(cls, "_import")
    return found | hook(value) if hook else found


class NativeClass:
    """A class whose instances a program may meet. Its slots grow while the program is translated."""

    def __init__(self, cls: type, name: str, is_library: Callable[[str], bool]) -> None:
        self.cls = cls
        self.name = name
        """Unique in the program, and fit for C."""
        self.number = 0
        self.is_fixed = cls in FIXED_TAGS
        self.is_designers = not is_library(cls.__module__) and not is_playbench(cls.__module__)
        self.is_enum = issubclass(cls, enum.Enum)
        self.is_frozen = cls is Record or self.is_enum or _is_frozen_dataclass(cls)
        self.has_slots = cls is Record or not (self.is_fixed or issubclass(cls, tuple))
        self.is_looked_up_natively = self.has_slots or cls not in _OPAQUE
        self.takes_any_attribute = self.has_slots and (cls.__dictoffset__ != 0 or cls in CLASSES)
        self.is_stand_in = stand_in_hook(cls, "_export") is not None
        """Whether its slots are other than the attributes that it has in Python."""
        self.fields: tuple[str, ...] = getattr(cls, "_fields", ()) if issubclass(cls, tuple) else ()
        self.stored: set[str] = set()
        """The attributes that some code assigns."""
        self.class_values: dict[str, Any] = {}
        """What the class gives for a slot that an instance has not set."""
        self._is_library = is_library
        self._members: dict[str, Member | None] = {}
        self._declared: dict[str, None] = {}
        if self.has_slots:
            self._declare_from_class()

    @property
    def tag(self) -> str:
        """The name of its tag in C."""
        return FIXED_TAGS.get(self.cls) or f"TAG_{self.name}"

    @property
    def tag_value(self) -> int:
        return int(getattr(C, self.tag) if self.is_fixed else self.number << 6 | self._family())

    @functools.cached_property
    def can_be_unique(self) -> bool:
        """Whether its instances are compared only by contents that never change, like those of a tuple."""
        is_value = issubclass(self.cls, tuple | Record) or (
            _is_frozen_dataclass(self.cls) and self._family() == C.FAMILY_OBJECT_WITH_EQ
        )
        return (
            is_value
            and self.cls.__hash__ is not None
            and not any(map(self._is_written_by_designer, ("__eq__", "__ne__", "__hash__")))
        )

    def member(self, name: str) -> Member | None:
        if name not in self._members:
            self._members[name] = None if name in self.fields else find_member(self.cls, name, self._is_library)
        return self._members[name]

    @functools.cached_property
    def names(self) -> list[str]:
        """Return the names of all that the class, its bases and their stand-ins define."""
        holders = [holder for base in self.cls.__mro__ for holder in (*CLASSES.get(base, object).__mro__[:-1], base)]
        return [
            name for name in dict.fromkeys(name for holder in holders for name in vars(holder)) if self.member(name)
        ]

    @functools.cached_property
    def members(self) -> dict[str, Member]:
        """Return the members that can be translated."""
        return {name: member for name in self.names if (member := self.member(name)) and member.kind != "untranslated"}

    @property
    def slot_count(self) -> int:
        return len(self._declared)

    def declare(self, name: str) -> None:
        """Give an attribute a slot, if instances can have it."""
        member = self.member(name)
        if self.is_enum or self.cls is Record:
            self._declared[name] = None
            return
        is_descriptor = member and (member.kind == "property" or hasattr(member.value, "__set__"))
        has_room = self.takes_any_attribute or name in slots_of(self.cls) or name.startswith(cache_slot(""))
        if self.has_slots and has_room and not is_descriptor:
            self._declared[name] = None
            if member and member.kind == "value":
                self.class_values[name] = member.value

    def has_slot(self, name: str) -> bool:
        return name in self._declared or name in self.fields

    def special_methods(self) -> Iterator[tuple[str, Member]]:
        """Yield the special methods that the runtime must call, in place of what it does for the class's family."""
        for name in SPECIAL_METHODS:
            member = self.member(name)
            if member is None or member.kind == "value" or (self.is_fixed and self.cls is not Record):
                continue
            if self.cls is Record and name in ("__eq__", "__hash__", "__getattr__"):
                continue
            if name == "__ne__" and member.base in _CONTAINERS and self._is_written_by_designer("__eq__"):
                yield name, member  # a container's own `!=` does not ask a subclass's `==`
            elif self.is_enum and member.kind == "untranslated":
                if member.base.__module__ == "enum" and name != "__hash__":
                    yield name, member
            elif member.base not in (object, *_CONTAINERS) and (
                member.kind != "untranslated" or not self._acts_as_dict(name)
            ):
                yield name, member

    # The layout, which is final once the program is translated.

    @functools.cached_property
    def first_slot(self) -> int:
        """The position of the first slot, or -1 if there is none."""
        if not self.has_slots:
            return -1
        return int(C.SEQUENCE_WORDS if issubclass(self.cls, list) else C.DICT_WORDS * issubclass(self.cls, dict))

    @functools.cached_property
    def slots(self) -> dict[str, int]:
        """The position of each attribute."""
        if not self.has_slots:
            return {name: C.SEQUENCE_WORDS + at for at, name in enumerate(self.fields)}
        reserved = C.SLOT_VALUE if self.is_enum else C.SLOT_HASH if self.cls is Record else C.SLOT_EXTRA
        first = self.initialised if not self.is_enum else []
        rest = sorted(self._declared.keys() - first, key=lambda name: (name.startswith(cache_slot("")), name))
        return {name: at for at, name in enumerate([*first, *rest], self.first_slot + reserved + 1)}

    @functools.cached_property
    def words(self) -> int:
        least = self.first_slot + (C.SLOT_VALUE if self.is_frozen else C.SLOT_EXTRA)
        return max([least, *self.slots.values()]) + 1

    @property
    def lasting_words(self) -> int:
        return self.words - sum(name.startswith(cache_slot("")) for name in self.slots)

    @property
    def flags(self) -> int:
        cls = self.cls
        hooks = ["__deepcopy__", "__setstate__", "__getstate__", "__reduce__", "__reduce_ex__"]
        hooks += ["append", "extend"] * issubclass(cls, list)  # by which `copy` fills it
        has_own_copy = not self.is_enum and any(map(self._is_written_by_designer, hooks))
        flags = {
            C.TYPE_UNCHANGING: self.has_slots and layout_of(cls).is_immutable,
            C.TYPE_ENUM: self.is_enum,
            C.TYPE_WRAPS_VALUE: self.is_enum and issubclass(cls, int | str),
            C.TYPE_FROZEN: self.is_frozen,
            C.TYPE_UNHASHABLE: cls.__hash__ is None,
            C.TYPE_UNCOPYABLE: has_own_copy or (self.is_fixed and hasattr(cls, "__next__")),
            C.TYPE_OWN_ORDER: any(map(self._is_written_by_designer, ("__lt__", "__gt__"))) or cls is Compared,
            C.TYPE_STAND_IN: self.is_stand_in,
            C.TYPE_PLAYER: issubclass(cls, Player),
        }
        return sum(flag for flag, holds in flags.items() if holds)

    @functools.cached_property
    def initialised(self) -> list[str]:
        """The attributes that `__init__` always sets first, in that order, which is their order in `vars`."""
        names: list[str] = []
        if self.is_designers:
            self._trace_stores(self.member("__init__"), names)
        return [name for name in dict.fromkeys(names) if name in self._declared]

    def _trace_stores(self, method: Member | None, names: list[str]) -> bool:
        """Add the attributes that a method assigns, as far as its code runs straight. Return whether all does."""
        definition = definition_of(method.value) if method and isinstance(method.value, FunctionType) else None
        if definition is None or not definition.positional:
            return False
        me = definition.positional[0]
        for statement in definition.node.body:
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("super")), "__init__"))):
                    inherited = find_member(self.cls, "__init__", self._is_library, definition.owner)
                    if not self._trace_stores(inherited, names):
                        return False
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(holder), "__post_init__"))) if holder == me:
                    return self._trace_stores(self.member("__post_init__"), names)
                case ast.Expr(ast.Call(function, [ast.Name(holder), ast.Constant(str(name)), _])) if holder == me:
                    if ast.unparse(function) not in ("_force", "object.__setattr__"):
                        return False
                    names.append(name)
                case _:
                    uses = [node for node in ast.walk(statement) if isinstance(node, ast.Attribute)]
                    own = [node for node in uses if isinstance(node.value, ast.Name) and node.value.id == me]
                    stores = sorted(
                        (one for one in own if isinstance(one.ctx, ast.Store)), key=lambda one: one.col_offset
                    )
                    is_straight = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
                    may_set_more = any((member := self.member(one.attr)) and member.kind != "value" for one in own)
                    if (stores and not is_straight) or may_set_more:
                        return False
                    names += [node.attr for node in stores]
        return True

    def _is_written_by_designer(self, name: str) -> bool:
        method = getattr(self.member(name), "value", None)
        module = getattr(method, "__globals__", {}).get("__name__", "builtins")
        return not self._is_library(module) and not is_playbench(module)

    def _family(self) -> int:
        for container, family in ((list, C.FAMILY_LIST), (tuple, C.FAMILY_TUPLE), (dict, C.FAMILY_DICT)):
            if issubclass(self.cls, container):
                return int(family)
        has_eq = any(getattr(self.cls, name) is not getattr(object, name) for name in ("__eq__", "__ne__"))
        return int(C.FAMILY_OBJECT_WITH_EQ if has_eq else C.FAMILY_OBJECT)

    def _acts_as_dict(self, name: str) -> bool:
        """Return whether a library's special method does no more than the runtime does by itself."""
        ordered = (
            ("__iter__", "__setitem__", "__delitem__", "__reversed__") if issubclass(self.cls, OrderedDict) else ()
        )
        return name in ("__ne__", *ordered)

    def _declare_from_class(self) -> None:
        for name in slots_of(self.cls):
            self.declare(name)
        for base in self.cls.__mro__:
            if self._is_library(base.__module__) or self.is_enum:
                continue
            annotations = inspect.get_annotations(base)
            for name in [*annotations, *vars(base)]:
                member = self.member(name)
                is_data = name in annotations if member is None else member.kind == "value"
                if (
                    is_data
                    and not is_constant(name, annotations.get(name, ""))
                    and (name[0] != "_" or name in annotations)
                ):
                    self.declare(name)
