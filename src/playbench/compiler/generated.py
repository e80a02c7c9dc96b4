"""Source for the methods that Python generates, such as a dataclass's `__init__`, so that they can be translated."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Iterable
from types import FunctionType
from typing import Any, Final

from playbench.compiler.functions import generate_function
from playbench.compiler.library.registry import MISSING, c
from playbench.core.declarations import TRACKER_PREFIX, Tracked

_COMPARISONS: Final = {"__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}

# What `total_ordering` makes of the result of the comparison that was written, by the direction and the strictness.
_DERIVED: Final = {
    (False, False): "not result",
    (True, True): "result or self == other",
    (True, False): "result and self != other",
}


def is_named_tuple(cls: type) -> bool:
    """Return whether `namedtuple` or `NamedTuple` made this very class."""
    return tuple in cls.__bases__ and "_fields" in vars(cls)


def generated_member(cls: type, name: str) -> object:
    """Return what is to stand for `vars(cls)[name]` if that has no source of its own, or else None."""
    member = vars(cls)[name]
    if isinstance(member, Tracked):
        tracker = f"self.{TRACKER_PREFIX}{name}"
        getter = generate_function(f"def {name}(self): return {tracker}.value")
        return property(getter, generate_function(f"def set_{name}(self, value): {tracker}._set(value)"))
    if isinstance(member, functools.cached_property):
        return _cached_property(member)
    code = (
        getattr(inspect.unwrap(getattr(member, "__func__", member)), "__code__", None)
        if callable(member) or isinstance(member, classmethod)
        else None
    )
    if code is None:
        return None
    if code.co_filename == functools.total_ordering.__code__.co_filename and name in _COMPARISONS:
        return _derived_comparison(name, code.co_name)
    if is_named_tuple(cls) and (code.co_filename[0] == "<" or name in ("_make", "_replace", "_asdict", "__repr__")):
        return (
            _named_tuple_method(cls, name) if code.co_filename[0] == "<" or "collections" in code.co_filename else None
        )
    if "__dataclass_fields__" in vars(cls) and code.co_filename[0] == "<":
        return _dataclass_method(cls, name)
    return None


def cache_slot(name: str) -> str:
    """Return the attribute in which a cached property keeps its value."""
    return f"_cached_{name}"


def _cached_property(member: "functools.cached_property[Any]") -> property:
    slot = cache_slot(str(member.attrname))
    getter = f"""def {member.attrname}(self):
        if not hasattr(self, {slot!r}):
            object.__setattr__(self, {slot!r}, work_out(self))
        return self.{slot}"""
    setter = f"def set_{member.attrname}(self, value): self.{slot} = value"
    return property(generate_function(getter, work_out=member.func), generate_function(setter))


def _derived_comparison(name: str, helper: str) -> FunctionType:
    written = f"__{helper.rpartition('_')[2]}__"  # the helper is called `_le_from_lt` or the like
    is_same_way, was_strict = written[2] == name[2], written[3] == "t"
    if not is_same_way and was_strict == (name[3] == "t"):
        formula = "not result and self != other" if was_strict else "not result or self == other"
    else:
        formula = _DERIVED[is_same_way, is_same_way and was_strict]
    return generate_function(f"""def {name}(self, other):
        result = self.{written}(other)
        return result if result is NotImplemented else {formula}""")


def _tuple_of(holder: str, names: Iterable[str]) -> str:
    return f"({''.join(f'{holder}{name}, ' for name in names)})"


def _repr_method(class_name: str, names: Iterable[str]) -> FunctionType:
    fields = ", ".join(f"{name}={{self.{name}!r}}" for name in names)
    return generate_function(f'def __repr__(self): return f"{{type(self).{class_name}}}({fields})"')


def _named_tuple_method(cls: Any, name: str) -> object:
    fields = cls._fields
    if name == "__new__":
        new = generate_function(
            f"def __new__(_cls, {', '.join(fields)}): return _c.tuple_of_class(_cls, {_tuple_of('', fields)})", _c=c
        )
        new.__defaults__ = cls.__new__.__defaults__
        return staticmethod(new)
    if name == "_make":
        items = _tuple_of("", fields)
        text = f"def _make(_cls, _items): {items} = _items; return _c.tuple_of_class(_cls, {items})"
        return classmethod(generate_function(text, _c=c))
    if name == "_replace":
        parameters = ", ".join(f"{field}=_MISSING" for field in fields)
        items = "".join(f"_self.{field} if {field} is _MISSING else {field}, " for field in fields)
        text = f"def _replace(_self, *, {parameters}): return _c.tuple_of_class(_type(_self), ({items}))"
        return generate_function(text, _c=c, _MISSING=MISSING, _type=type)
    if name == "_asdict":
        return generate_function(f"def _asdict(self): return {{{', '.join(f'{one!r}: self.{one}' for one in fields)}}}")
    return _repr_method("__name__", fields) if name == "__repr__" else None


def _dataclass_method(cls: Any, name: str) -> FunctionType | None:
    fields = dataclasses.fields(cls)
    compared = [field.name for field in fields if field.compare]
    if name == "__init__":
        return _dataclass_init(cls)
    if name == "__repr__":
        return _repr_method("__qualname__", [field.name for field in fields if field.repr])
    if name == "__hash__":
        hashed = [field.name for field in fields if (field.compare if field.hash is None else field.hash)]
        return generate_function(f"def __hash__(self): return hash({_tuple_of('self.', hashed)})")
    if name == "__eq__" and sys.version_info >= (3, 13):  # it asks even a field that is the same object in both
        tests = " and ".join(f"_c.op_eq(self.{field}, other.{field})" for field in compared) or "True"
        result = f"self is other or {tests}"
    elif name == "__eq__":
        test = " and ".join(f"self.{field} == other.{field}" for field in compared) or "True"
        result = f"True if {test} else False"
    elif name in _COMPARISONS:
        result = f"{_tuple_of('self.', compared)} {_COMPARISONS[name]} {_tuple_of('other.', compared)}"
    else:
        return None
    return generate_function(
        f"""def {name}(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return {result}""",
        _c=c,
    )


def _dataclass_init(cls: Any) -> FunctionType:
    self_name, *parameters = inspect.signature(cls.__init__).parameters.values()
    fields = {field.name: field for field in dataclasses.fields(cls)}
    names: dict[str, object] = {"_MISSING": MISSING, "_force": object.__setattr__}
    head, body = [self_name.name], []
    for parameter in parameters:
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in head:
            head.append("*")
        has_factory = parameter.name in fields and fields[parameter.name].default_factory is not dataclasses.MISSING
        names[f"_default_{parameter.name}"] = MISSING if has_factory else parameter.default
        head.append(parameter.name + f"=_default_{parameter.name}" * (parameter.default is not parameter.empty))
    for name, field in fields.items():
        value = name
        if field.default_factory is not dataclasses.MISSING:
            names[f"_factory_{name}"] = field.default_factory
            value = f"_factory_{name}()" + f" if {name} is _MISSING else {name}" * field.init
        elif not field.init:
            if field.default is dataclasses.MISSING or "__slots__" not in vars(cls):
                continue
            value = f"_default_{name}"
            names[value] = field.default
        is_frozen = cls.__dataclass_params__.frozen
        body.append(
            f"_force({self_name.name}, {name!r}, {value})" if is_frozen else f"{self_name.name}.{name} = {value}"
        )
    if hasattr(cls, "__post_init__"):
        body.append(
            f"{self_name.name}.__post_init__({', '.join(one.name for one in parameters if one.name not in fields)})"
        )
    return generate_function(f"def __init__({', '.join(head)}): {'; '.join(body) or 'pass'}", **names)
