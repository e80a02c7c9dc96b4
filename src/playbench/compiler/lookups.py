"""The names that a program looks up on objects, and what each comes to for each class.

A name that is written in the code gets a dispatcher, which tests the object's tag. Any other, such as one given to
`getattr`, is looked up by the runtime among the members that are exposed to it.
"""

from __future__ import annotations

import ast
import copy
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from playbench.compiler.classes import Member, NativeClass
from playbench.compiler.functions import Closure, Foreign, is_playbench
from playbench.compiler.library.registry import pure
from playbench.core.declarations import Tracked
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.record import Record

if TYPE_CHECKING:
    from playbench.compiler.program import Program

_NOT_IN_PLAY: Final = ("prepare", "picture", "as_text")


class LookupSite(NamedTuple):
    """One way in which the code uses a name, whatever the class of the object turns out to be."""

    kind: Literal["get", "peek", "has", "set", "force", "call"]
    name: str
    cls: type | None = None
    """The exact class, if it is known."""
    positional: int = 0
    keywords: tuple[str, ...] = ()


@dataclass
class Dispatcher:
    """The C function that serves a `LookupSite`."""

    name: str
    cases: dict[NativeClass, str | None] = field(default_factory=dict)
    """For each class that has been looked at, the C expression for its member. None leaves it to the slots."""
    callees: set[str] = field(default_factory=set)


class Lookups:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.sites: dict[LookupSite, Dispatcher] = {}
        self.class_tests: dict[tuple[tuple[type, ...], bool], tuple[str, str]] = {}
        """For some classes and whether subclasses count, the name of the test and the C for the classes."""
        self.member_tests: dict[tuple[type, str], str] = {}
        self.exposed: dict[NativeClass, dict[str, Member]] = {}
        """The members that the runtime can look up by name, with a `Closure` for each function."""
        self.mentioned: set[str] = set()
        """The strings in the code and in the data. Any may be the name of a method, for `getattr`."""
        self._looked_up: set[str] = set()
        self._called: set[str] = set()
        self._prefixes: set[str] = set()
        self._stored_anywhere: set[str] = set()
        self._updated_anywhere: set[str] = set()

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.sites), len(self._looked_up), sum(map(len, self.exposed.values()))

    def resolve(self) -> None:
        """Look up each name in each class, where that has not been done."""
        for native in list(self._program.classes.values()):
            self.expose(native)
        for site, dispatcher in list(self.sites.items()):
            for native in [self._program.classes[site.cls]] if site.cls else list(self._program.classes.values()):
                if native not in dispatcher.cases:
                    dispatcher.cases[native] = self._resolve(site, native, dispatcher.callees)

    def dispatcher(self, site: LookupSite) -> str:
        """Return the name of the C function that gets, sets or calls an attribute."""
        if site not in self.sites:
            for name in (site.name, *site.keywords):
                self._program.text(name)
            if site.kind == "call":
                self._called.add(site.name)
            owner = f"_of_{self._program.instantiate(site.cls).name}" if site.cls else ""
            self.sites[site] = Dispatcher(self._program.unique_name(f"{site.kind}__{site.name}{owner}"))
        return self.sites[site].name

    def may_need_lookup(self, site: LookupSite) -> bool:
        """Return whether a site may rightly meet an object for which its dispatcher has no case."""
        if site.kind in ("peek", "has") or (self._program.is_open and site.cls is None):
            return True
        for native, case in self.sites[site].cases.items():
            member = native.member(site.name)
            if native.cls is not Record and native.member("__getattr__"):
                return True
            if member is None or site.kind in ("set", "force"):
                continue
            is_state = issubclass(native.cls, Game | Player) and native.has_slot(site.name)
            may_ask_class = site.cls is None and member.kind not in ("method", "property") and not is_state
            is_in_slot = native.has_slot(site.name) and not member.kind.endswith("method")
            if may_ask_class or (case is None and not is_in_slot):
                return True
        return site.cls is None and (hasattr(type, site.name) or hasattr(FunctionType, site.name))

    def class_test(self, classes: tuple[type, ...], is_exact: bool = False) -> str:
        """Return the name of the C function that tells whether a value is of one of some classes."""
        if (classes, is_exact) not in self.class_tests:
            name = self._program.unique_name(
                f"{'type_is' if is_exact else 'is_a'}_{'_'.join(cls.__name__ for cls in classes)}"
            )
            self.class_tests[classes, is_exact] = name, self._program.constant(Foreign(classes))
        return self.class_tests[classes, is_exact][0]

    def member_test(self, cls: type, name: str) -> str:
        """Return the name of the C function that tells whether a value has a built-in class's own method."""
        if (cls, name) not in self.member_tests:
            self.member_tests[cls, name] = self._program.unique_name(f"has_{cls.__name__}_{name}")
        return self.member_tests[cls, name]

    def note_store(self, name: str, cls: type | None, is_designers: bool, is_update: bool = False) -> None:
        """Note that an attribute is assigned, on an instance of `cls` or on an object of unknown class."""
        if cls is not None:
            self._program.instantiate(cls).stored.add(name)
            self._program.classes[cls].declare(name)
        elif is_designers:
            (self._updated_anywhere if is_update else self._stored_anywhere).add(name)

    def note_lookup(self, name: str, is_prefix: bool = False) -> None:
        """Note that `getattr` or the like is given a name, or names that begin so."""
        (self._prefixes if is_prefix else self._looked_up).add(name)

    def _resolve(self, site: LookupSite, native: NativeClass, callees: set[str]) -> str | None:
        member = native.member(site.name)
        if member is None:
            return None
        if site.kind == "peek":
            return (
                self._program.call(member.value, ["self"], {}, callees, native.cls)
                if member.kind == "property"
                else None
            )
        if site.kind == "has":
            if member.kind == "property":
                self.note_lookup(site.name)
            return None if member.kind == "property" else "TRUE"
        if site.kind in ("set", "force"):
            has_setter = member.kind == "property" and member.setter and (site.kind == "force" or not native.is_frozen)
            return self._program.call(member.setter, ["self", "a0"], {}, callees, native.cls) if has_setter else None
        if site.kind == "get":
            if member.kind == "value":
                self._program.assume(vars(member.base), site.name)
                return self._program.constant(member.value)
            receiver = None if member.base is BaseException else native.cls
            return (
                self._program.call(member.value, ["self"], {}, callees, receiver) if member.kind == "property" else None
            )
        arguments = [f"a{number}" for number in range(site.positional + len(site.keywords))]
        positional, keywords = (
            arguments[: site.positional],
            dict(zip(site.keywords, arguments[site.positional :], strict=True)),
        )
        match member.kind:
            case "method":
                return self._program.call(member.value, ["self", *positional], keywords, callees, native.cls)
            case "classmethod":
                return self._program.call(
                    member.value, [self._program.constant(native.cls), *positional], keywords, callees, native.cls, True
                )
            case "staticmethod":
                return self._program.call(member.value, positional, keywords, callees)
        return None

    def expose(self, native: NativeClass) -> None:
        exposed = self.exposed[native]
        for value in list(native.class_values.values()):
            self._program.survey(value)
        for name, member in native.special_methods():
            if name not in exposed:
                exposed[name] = self._as_value(native, name, member)
                if name == "__iter__":
                    exposed |= self._items_methods(exposed[name].value)
        for name, member in native.members.items():
            if name not in exposed and self._may_be_looked_up(native, name, member):
                exposed[name] = self._as_value(native, name, member)

    def _may_be_looked_up(self, native: NativeClass, name: str, member: Member) -> bool:
        """Return whether the runtime may need a member, as opposed to a dispatcher."""
        if name in self._looked_up or isinstance(vars(member.base).get(name), Tracked):
            return True
        is_read = LookupSite("get", name) in self.sites or LookupSite("get", name, native.cls) in self.sites
        if is_read and member.kind != "property":
            return True
        if name in self._called and member.kind in ("value", "property"):
            return True
        is_designers = not self._program.is_library(member.base.__module__) and not is_playbench(member.base.__module__)
        is_named = name in self.mentioned or name.startswith(tuple(self._prefixes))
        return is_designers and is_named and name not in _NOT_IN_PLAY and name[:2] != "__"

    def _as_value(self, native: NativeClass, name: str, member: Member) -> Member:
        if member.kind == "untranslated":
            method = vars(member.base)[name]
            return replace(member, kind="method", value=Foreign(pure(method) if native.is_enum else method))
        if member.kind == "value":
            self._program.assume(vars(member.base), name)
            self._program.survey(member.value)
            return member
        if getattr(member.value, "__module__", None) == "enum":  # each Flag has the operators as its own
            pure(member.value)
        receiver = None if member.kind == "staticmethod" or member.base is BaseException else native.cls
        function, setter = (
            one and (self._program.closure(one, receiver, member.kind == "classmethod") or Foreign(one))
            for one in (member.value, member.setter)
        )
        self._program.survey([function, setter, *[native.cls] * (member.kind == "classmethod")])
        return replace(member, value=function, setter=setter)

    def _items_methods(self, method: object) -> dict[str, Member]:
        """For an `__iter__` that only returns `iter(items)`, return a method that gives the items themselves.

        Where a part loops over a copy of its list, return another that spares the copy.
        """
        if not isinstance(method, Closure) or "iter" in method.function.definition.namespace:
            return {}
        definition, found = method.function.definition, {}
        match definition.node.body:
            case [ast.Return(ast.Call(ast.Name("iter"), [items], []))]:
                found["__items__"] = items
                match items:
                    case ast.Call(ast.Attribute(uncopied, "copy"), [], []) if not definition.is_designers:
                        found["__uncopied__"] = uncopied
        return {name: Member("method", self._returning(method, result)) for name, result in found.items()}

    def _returning(self, method: Closure, result: ast.expr) -> Closure:
        """Return a method like another, whose body only returns an expression."""
        definition = method.function.definition
        node = copy.copy(definition.node)
        node.name, node.body = "items", [ast.copy_location(ast.Return(result), result)]
        function = self._program.function(replace(definition, node=node), method.function.receiver)
        self._program.code(function)
        return Closure(function, method.original)

    def declare_stored_names(self) -> None:
        """Give slots for `thing.name = ...` to all the classes that `thing` may be of."""
        for native in self._program.classes.values():
            if (native.is_designers or issubclass(native.cls, Player)) and not native.is_frozen:
                for name in self._stored_anywhere:
                    if (member := native.member(name)) is None or member.kind == "value":
                        native.stored.add(name)
                        native.declare(name)
        for name in self._updated_anywhere:
            for native in self._program.classes.values():
                if native.has_slot(name) or getattr(native.member(name), "kind", "") == "value":
                    native.stored.add(name)
                    native.declare(name)
