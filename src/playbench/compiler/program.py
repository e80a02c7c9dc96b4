"""A whole program: the functions, classes and constants that can be reached from some roots.

Nothing is inferred about types. Each attribute name that the code uses is resolved against each class that can have
instances, which may bring in more code, until nothing new turns up. This is rapid type analysis.
"""

import ast
import copy
import enum
import functools
import re
import typing
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    NoneType,
    SimpleNamespace,
    WrapperDescriptorType,
)
from typing import Any, Final, Literal, NamedTuple

from playbench.compiler import words
from playbench.compiler.classes import FIXED_TAGS, Member, NativeClass, attributes_of, can_be_native, find_member
from playbench.compiler.fallbacks import Fallback
from playbench.compiler.library.decorators import checking_self, rewrap, wrapped_by_library
from playbench.compiler.library.registry import FUNCTIONS, Primitive, is_left_to_python, is_pure, pure
from playbench.compiler.source import Definition, definition_of, is_library, is_playbench
from playbench.compiler.words import C
from playbench.core.fields import Tracked
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.record import Record

RUNTIME_ERRORS: Final = (KeyError, IndexError, ValueError, ZeroDivisionError, StopIteration, AttributeError, TypeError)
"""Those that the runtime raises, in the order of its `enum Error`."""

ANY_FUNCTION: Final = "any function"
"""Among a function's callees, it stands for a call of a value."""

_ATOMS: Final = (int, float, bool, NoneType, range)
_NOT_IN_PLAY: Final = ("prepare", "picture", "as_text")


@dataclass(eq=False)
class Function:
    """A Python function as it is translated for one class of `self` or `cls`, or for any."""

    name: str
    definition: Definition
    receiver: type | None = None
    takes_class: bool = False
    declarations: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    callees: set[str] = field(default_factory=set)
    yields: int = 0
    resumes: dict[int, str] = field(default_factory=dict)
    """For each `yield`, by its number, the label at which a generator goes on."""
    refusals: list[Fallback] = field(default_factory=list)
    """The designer's statements in it that make native code bail out."""


@dataclass(frozen=True, eq=False)
class Closure:
    """A function as a value: its translation, and the original, which has the defaults and the cells."""

    function: Function
    original: FunctionType

    @property
    def cells(self) -> list[CellType]:
        """Those that the translation uses, in its order."""
        cells = dict(zip(self.original.__code__.co_freevars, self.original.__closure__ or (), strict=True))
        return [cells[name] for name in self.function.definition.free]


class Constructor(NamedTuple):
    """What a call of a class comes to, where the class is a value."""

    make: Closure | None
    """None for a blank instance."""
    takes_class: bool = False
    initialise: Closure | None = None


@dataclass(frozen=True, eq=False)
class Foreign:
    """Marks a constant that is to stay in Python."""

    value: object


class Site(NamedTuple):
    """One way in which the code uses a name, whatever the class of the object turns out to be."""

    kind: Literal["get", "peek", "has", "set", "force", "call"]
    name: str
    cls: type | None = None
    """The exact class, if it is known."""
    positional: int = 0
    keywords: tuple[str, ...] = ()


@dataclass
class Dispatcher:
    """The C function that serves a `Site`."""

    name: str
    cases: dict[NativeClass, str | None] = field(default_factory=dict)
    """For each class that has been looked at, the C expression for its member. None leaves it to the slots."""
    callees: set[str] = field(default_factory=set)


class _UncoveredError(Exception):
    """A finished program would need more code."""


class Program:
    def __init__(
        self,
        lower: Callable[["Program", Function], None],
        own_modules: Iterable[str] = (),
        fixed: Mapping[str, object] = {},
    ) -> None:
        """The attributes that are `fixed` have those values wherever Playbench's own code reads them."""
        self.fixed = fixed
        self.is_open = False
        """Whether objects may turn up that have attributes without slots: those of libraries, for one."""
        self.is_library = functools.cache(
            functools.partial(is_library, own={name.partition(".")[0] for name in own_modules})
        )
        self.classes: dict[type, NativeClass] = {}
        self.functions: dict[tuple[Definition, type | None], Function] = {}
        self.codes: dict[Function, int] = {}
        """The functions that are used as values, numbered."""
        self.callables: set[str] = set()
        self.sites: dict[Site, Dispatcher] = {}
        self.class_tests: dict[tuple[tuple[type, ...], bool], tuple[str, str]] = {}
        """For some classes and whether subclasses count, the name of the test and the C for the classes."""
        self.member_tests: dict[tuple[type, str], str] = {}
        self.constants: list[object] = []
        self.texts: dict[str, int] = {"": 0}
        self.places: dict[tuple[str, int], int] = {("", 0): 0}
        """The designer's lines, numbered."""
        self.assumptions: dict[tuple[int, str], tuple[Mapping[str, Any], object]] = {}
        """The globals and class attributes that were taken as constant, each with its namespace and its value."""
        self.exposed: dict[NativeClass, dict[str, Member]] = {}
        """The members that the runtime can look up by name, with a `Closure` for each function."""
        self.constructors: dict[type, Constructor] = {}
        self._lower = lower
        self._is_finished = False
        self._pending: deque[Function] = deque()
        self._numbers: dict[int, int] = {}
        self._seen: dict[int, object] = {}
        self._names: set[str] = set()
        self._definitions: dict[object, Definition | None] = {}
        self._wrappers: dict[object, FunctionType | None] = {}
        self._native: dict[type, bool] = {}
        self._mentioned: set[str] = set()
        """The strings in the code and in the data. Any may be the name of a method, for `getattr`."""
        self._looked_up: set[str] = set()
        self._called: set[str] = set()
        self._prefixes: set[str] = set()
        self._stored_anywhere: set[str] = set()
        self._updated_anywhere: set[str] = set()
        for cls in (*FIXED_TAGS, *RUNTIME_ERRORS):
            if cls is not Record:
                self.instantiate(cls)

    def include(self, roots: Iterable[object]) -> None:
        """Translate all the code that some values lead to."""
        for root in roots:
            self._survey(root)
        size = None
        while size != (size := self.size):
            while self._pending:
                self._lower(self, self._pending.popleft())
            for native in list(self.classes.values()):
                self._expose(native)
            for site, dispatcher in list(self.sites.items()):
                for native in [self.classes[site.cls]] if site.cls else list(self.classes.values()):
                    if native not in dispatcher.cases:
                        dispatcher.cases[native] = self._resolve(site, native, dispatcher.callees)
        self._declare_stored_names()
        self._seen.clear()
        self._is_finished = True

    def covers(self, roots: Iterable[object]) -> bool:
        """Return whether the finished program also has all the code that some other values lead to."""
        try:
            for root in roots:
                self._survey(root)
            for native in self.classes.values():
                self._expose(native)
        except _UncoveredError:
            return False
        finally:
            self._seen.clear()
        return not self.broken_assumption()

    def _grow(self) -> None:
        if self._is_finished:
            raise _UncoveredError

    @property
    def size(self) -> tuple[int, ...]:
        """Counts that grow whenever the C code would change."""
        exposed, slots = sum(map(len, self.exposed.values())), sum(one.slot_count for one in self.classes.values())
        parts = (self.functions, self.classes, self.codes, self.sites, self._looked_up, self._pending)
        return *map(len, parts), exposed, slots

    def broken_assumption(self) -> str:
        """Return the name of a global or a class attribute that has been assigned since, if there is one."""
        changed = (name for (_, name), (space, value) in self.assumptions.items() if space.get(name, self) is not value)
        return next(changed, "")

    # Values.

    def constant(self, value: object) -> str:
        """Return the C expression for a value that is known now."""
        if value is None or type(value) is bool or value is NotImplemented:
            return {None: "NONE", True: "TRUE", False: "FALSE", NotImplemented: "NOT_IMPLEMENTED"}[value]
        if type(value) is int and value in words.SMALL_INTS:
            return f"INT({value}ll)" if abs(value) >> 31 else f"INT({value})"
        if type(value) is float and (word := words.float_word(value)):
            return f"{word:#x}ull /* {value!r} */"
        if type(value) is str:
            self._mentioned.add(value)
            return self.text(value)
        if isinstance(value, Primitive):
            return value.name
        return f"constants[{self.constant_number(value)}]"

    def constant_number(self, value: object) -> int:
        if id(value) not in self._numbers:
            self._grow()
            self._numbers[id(value)] = len(self.constants)
            self.constants.append(value)
            self._survey(value)
        return self._numbers[id(value)]

    def text(self, text: str) -> str:
        return f"STR({self.texts.setdefault(text, len(self.texts))})"

    def assume(self, namespace: Mapping[str, Any], name: str) -> None:
        if name in namespace:
            self.assumptions[id(namespace), name] = namespace, namespace[name]

    def is_native(self, cls: type) -> bool:
        if cls not in self._native:
            self._native[cls] = can_be_native(cls, self.is_library)
        return self._native[cls]

    def instantiate(self, cls: type) -> NativeClass:
        if cls not in self.classes:
            self._grow()
            native = self.classes[cls] = NativeClass(cls, self.unique_name(cls.__name__), self.is_library)
            native.number = C.FIRST_OWN_TYPE + sum(not one.is_fixed for one in self.classes.values()) - 1
            self.exposed[native] = {}
            if native.is_designers:
                self._survey(cls)
            elif cls is SimpleNamespace:
                self.open()
        return self.classes[cls]

    def split_method(self, value: Any) -> tuple[object, object] | None:
        """Return the function and the `self` of a bound method, if the function has a translation."""
        if isinstance(value, MethodType):
            return (value.__func__, value.__self__) if self.translation(value.__func__) else None
        if isinstance(value, BuiltinMethodType | MethodWrapperType) and type(value.__self__) in self.classes:
            member = self.classes[type(value.__self__)].member(value.__name__)
            return (member.value, value.__self__) if member and member.kind == "method" else None
        return None

    def _survey(self, root: object) -> None:
        """Take in the classes and the functions that a value holds."""
        waiting: list[Any] = [root]
        while waiting:
            value = waiting.pop()
            cls = type(value)
            if cls is str:
                self._mentioned.add(value)
            if cls is str or cls in _ATOMS or cls is Foreign or id(value) in self._seen:
                continue
            self._seen[id(value)] = value
            if cls is CellType:
                with suppress(ValueError):  # it may be empty
                    waiting.append(value.cell_contents)
            elif isinstance(value, type):
                waiting += self._take_class(value)
            elif closure := value if cls is Closure else callable(value) and self.closure(value):
                original = closure.original
                waiting += [original.__defaults__, original.__kwdefaults__, *closure.cells]
            elif method := callable(value) and self.split_method(value):
                waiting += method
            elif self.is_native(cls):
                waiting += reversed(self._take_instance(value))
            elif not _is_harmless(value):
                self.open()

    def _take_instance(self, value: Any) -> list[object]:
        native = self.instantiate(type(value))
        held = attributes_of(value) if native.has_slots else {}
        for name in held:
            if not self._is_finished:
                native.declare(name)
            elif not native.has_slot(name) and name in self.texts:
                self.open()
        if isinstance(value, dict):
            return [*value, *value.values(), *held.values()]
        return [*(value if isinstance(value, list | tuple | set | frozenset) else ()), *held.values()]

    def _take_class(self, cls: type) -> list[object]:
        if issubclass(cls, enum.Enum):
            return list(cls.__members__.values())
        if stand_in := self.closure(cls):
            self.constructors[cls] = Constructor(stand_in)
            return [stand_in]
        if not self.is_native(cls) and not getattr(cls, "__abstractmethods__", ()):
            self.open()
        if cls in self.constructors or not self.can_construct(cls):
            return []
        native = self.instantiate(cls)
        new, init = native.member("__new__"), native.member("__init__")
        maker = new and new.kind != "untranslated" and self.closure(new.value, cls, takes_class=True)
        initialiser = self.closure(init.value, cls) if init and init.base is not object else None
        if (new and new.kind != "untranslated" and not maker) or (init and init.base is not object and not initialiser):
            return []
        self.constructors[cls] = Constructor(maker or None, bool(maker), initialiser)
        return [maker or None, initialiser]

    def can_construct(self, cls: type) -> bool:
        is_fixed = cls in FIXED_TAGS and cls is not Record
        is_abstract = bool(getattr(cls, "__abstractmethods__", ()))
        return self.is_native(cls) and not (is_fixed or is_abstract or issubclass(cls, enum.Enum))

    # Functions.

    def translation(self, value: Any) -> FunctionType | None:
        """Return the function whose source is to be translated for a callable, or None if it stays in Python."""
        if id(value) in FUNCTIONS:
            return FUNCTIONS[id(value)][1]
        if is_left_to_python(value):
            return None
        if typing.is_typeddict(value):
            return self.translation(dict)
        if isinstance(value, MethodDescriptorType | WrapperDescriptorType) or wrapped_by_library(value):
            if value not in self._wrappers:
                self._wrappers[value] = self._wrapper(value)
            return self._wrappers[value]
        is_own = isinstance(value, FunctionType) and not self.is_library(value.__globals__.get("__name__", ""))
        return value if is_own and self.definition(value) else None

    def _wrapper(self, value: Any) -> FunctionType | None:
        """Return the stand-in for a method of a built-in class, or for a function that a library has decorated."""
        if wrapped_by_library(value):
            return rewrap(value) if self.translation(value.__wrapped__) else None
        member = find_member(value.__objclass__, value.__name__, self.is_library)
        return checking_self(member.value, value.__objclass__) if member and member.kind == "method" else None

    def definition(self, function: FunctionType) -> Definition | None:
        key = id(function.__code__), id(function.__globals__)
        if key not in self._definitions:
            self._definitions[key] = definition_of(function)
        return self._definitions[key]

    def function(self, definition: Definition, receiver: type | None = None, takes_class: bool = False) -> Function:
        """Return a function's translation, which will be made if it is new."""
        if not definition.positional or definition.bindings[definition.positional[0]] != 1:
            receiver = None
        if (definition, receiver) not in self.functions:
            self._grow()
            name = self.unique_name(f"{receiver.__name__ if receiver else 'py'}_{definition.node.name}")
            self.functions[definition, receiver] = Function(name, definition, receiver, takes_class)
            self._pending.append(self.functions[definition, receiver])
        return self.functions[definition, receiver]

    def nested(
        self, outer: Definition, node: ast.FunctionDef | ast.Lambda | ast.GeneratorExp, visible: set[str]
    ) -> Definition:
        """Return the definition of an inner function, which all translations of the outer one share."""
        definition = self._definitions.get((outer, node)) or outer.nested(node, visible)
        self._definitions[outer, node] = definition
        return definition

    def code(self, function: Function, is_callable: bool = True) -> int:
        """Return the number by which a function is known as a value. A generator expression's is never called so."""
        if is_callable:
            self.callables.add(function.name)
        if function not in self.codes:
            self._grow()
            self.codes[function] = len(self.codes)
            self.constant(function.definition.names)
        return self.codes[function]

    def closure(self, value: object, receiver: type | None = None, takes_class: bool = False) -> Closure | None:
        """Return a callable as a value of the program, or None if it stays in Python."""
        original = self.translation(value)
        if original is None or (definition := self.definition(original)) is None:
            return None
        closure = Closure(self.function(definition, receiver, takes_class), original)
        self.code(closure.function)
        return closure

    def known_closure(self, value: object) -> Closure | None:
        """Like `closure`, but only if the program has it already."""
        original = self.translation(value)
        definition = original and self.definition(original)
        function = self.functions.get((definition, None)) if definition else None
        return Closure(function, original) if original and function in self.codes and function else None

    def call(
        self,
        callee: object,
        arguments: Sequence[str],
        keywords: Mapping[str, str],
        callees: set[str],
        receiver: type | None = None,
        takes_class: bool = False,
    ) -> str:
        """Return the C expression that calls a known callable, and add to `callees` what it may run."""
        original = self.translation(callee)
        definition = original and self.definition(original)
        bound = self._bind(original, definition, arguments, keywords) if original and definition else None
        if definition is None:
            return f"call_slow({self.constant(callee)}, {c_array(arguments)}, {self.keywords(keywords)})"
        if bound is None:
            return "assigned(0)"
        if forwarded := _forwarded(definition):
            primitive, parameters = forwarded
            return f"{primitive}({', '.join(bound[definition.parameters.index(name)] for name in parameters)})"
        function = self.function(definition, receiver, takes_class)
        callees.add(function.name)
        return f"{function.name}({', '.join([self.constant(original), *bound] if definition.free else bound)})"

    def keywords(self, keywords: Mapping[str, str]) -> str:
        """Return the C expression for some keyword arguments as a dict, or 0 if there are none."""
        pairs = [word for name, value in keywords.items() for word in (self.text(name), value)]
        return f"dict_of({len(keywords)}, ARRAY({', '.join(pairs)}))" if pairs else "0"

    def _bind(
        self, original: FunctionType, definition: Definition, arguments: Sequence[str], keywords: Mapping[str, str]
    ) -> list[str] | None:
        """Return the C for each parameter, or None if the arguments do not fit."""
        signature, positional = definition.node.args, definition.positional
        given = dict(zip(positional, arguments, strict=False))
        by_name = definition.named[len(signature.posonlyargs) :]
        others = {name: value for name, value in keywords.items() if name not in by_name}
        rest = arguments[len(positional) :]
        if (rest and not signature.vararg) or (others and not signature.kwarg):
            return None
        if any(name in given for name in keywords if name in by_name):
            return None
        given |= {name: value for name, value in keywords.items() if name in by_name}
        defaults = dict(zip(positional[::-1], (original.__defaults__ or ())[::-1], strict=False))
        defaults |= original.__kwdefaults__ or {}
        if any(name not in given and name not in defaults for name in definition.named):
            return None
        bound = [given[name] if name in given else self.constant(defaults[name]) for name in definition.named]
        if signature.vararg:
            bound.append(f"sequence_of(TAG_TUPLE, {c_array(rest)})" if rest else self.constant(()))
        if signature.kwarg:
            bound.append(self.keywords(others) if others else "new_bare_dict()")
        return bound

    # Names that are looked up on objects.

    def dispatcher(self, site: Site) -> str:
        """Return the name of the C function that gets, sets or calls an attribute."""
        if site not in self.sites:
            for name in (site.name, *site.keywords):
                self.text(name)
            if site.kind == "call":
                self._called.add(site.name)
            owner = f"_of_{self.instantiate(site.cls).name}" if site.cls else ""
            self.sites[site] = Dispatcher(self.unique_name(f"{site.kind}__{site.name}{owner}"))
        return self.sites[site].name

    def open(self) -> None:
        if not self.is_open:
            self._grow()
            self.is_open = True

    def may_need_lookup(self, site: Site) -> bool:
        """Return whether a site may rightly meet an object for which its dispatcher has no case."""
        if site.kind in ("peek", "has") or (self.is_open and site.cls is None):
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
            name = self.unique_name(f"{'type_is' if is_exact else 'is_a'}_{'_'.join(cls.__name__ for cls in classes)}")
            self.class_tests[classes, is_exact] = name, self.constant(Foreign(classes))
        return self.class_tests[classes, is_exact][0]

    def member_test(self, cls: type, name: str) -> str:
        """Return the name of the C function that tells whether a value has a built-in class's own method."""
        if (cls, name) not in self.member_tests:
            self.member_tests[cls, name] = self.unique_name(f"has_{cls.__name__}_{name}")
        return self.member_tests[cls, name]

    def note_store(self, name: str, cls: type | None, is_designers: bool, is_update: bool = False) -> None:
        """Note that an attribute is assigned, on an instance of `cls` or on an object of unknown class."""
        if cls is not None:
            self.instantiate(cls).stored.add(name)
            self.classes[cls].declare(name)
        elif is_designers:
            (self._updated_anywhere if is_update else self._stored_anywhere).add(name)

    def note_lookup(self, name: str, is_prefix: bool = False) -> None:
        """Note that `getattr` or the like is given a name, or names that begin so."""
        (self._prefixes if is_prefix else self._looked_up).add(name)

    def unique_name(self, wanted: str) -> str:
        name = base = re.sub(r"\W", "_", wanted, flags=re.ASCII) + "_"
        number = 1
        while name in self._names:
            name = f"{base}{(number := number + 1)}"
        self._names.add(name)
        return name

    def _resolve(self, site: Site, native: NativeClass, callees: set[str]) -> str | None:
        member = native.member(site.name)
        if member is None:
            return None
        if site.kind == "peek":
            return self.call(member.value, ["self"], {}, callees, native.cls) if member.kind == "property" else None
        if site.kind == "has":
            if member.kind == "property":
                self.note_lookup(site.name)
            return None if member.kind == "property" else "TRUE"
        if site.kind in ("set", "force"):
            has_setter = member.kind == "property" and member.setter and (site.kind == "force" or not native.is_frozen)
            return self.call(member.setter, ["self", "a0"], {}, callees, native.cls) if has_setter else None
        if site.kind == "get":
            if member.kind == "value":
                self.assume(vars(member.base), site.name)
                return self.constant(member.value)
            receiver = None if member.base is BaseException else native.cls
            return self.call(member.value, ["self"], {}, callees, receiver) if member.kind == "property" else None
        arguments = [f"a{number}" for number in range(site.positional + len(site.keywords))]
        positional, keywords = (
            arguments[: site.positional],
            dict(zip(site.keywords, arguments[site.positional :], strict=True)),
        )
        match member.kind:
            case "method":
                return self.call(member.value, ["self", *positional], keywords, callees, native.cls)
            case "classmethod":
                return self.call(
                    member.value, [self.constant(native.cls), *positional], keywords, callees, native.cls, True
                )
            case "staticmethod":
                return self.call(member.value, positional, keywords, callees)
        return None

    def _expose(self, native: NativeClass) -> None:
        exposed = self.exposed[native]
        for value in list(native.class_values.values()):
            self._survey(value)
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
        if Site("get", name) in self.sites or Site("get", name, native.cls) in self.sites:
            if member.kind != "property":
                return True
        if name in self._called and member.kind in ("value", "property"):
            return True
        is_designers = not self.is_library(member.base.__module__) and not is_playbench(member.base.__module__)
        is_named = name in self._mentioned or name.startswith(tuple(self._prefixes))
        return is_designers and is_named and name not in _NOT_IN_PLAY and name[:2] != "__"

    def _as_value(self, native: NativeClass, name: str, member: Member) -> Member:
        if member.kind == "untranslated":
            method = vars(member.base)[name]
            return replace(member, kind="method", value=Foreign(pure(method) if native.is_enum else method))
        if member.kind == "value":
            self.assume(vars(member.base), name)
            self._survey(member.value)
            return member
        receiver = None if member.kind == "staticmethod" or member.base is BaseException else native.cls
        function, setter = (
            one and (self.closure(one, receiver, member.kind == "classmethod") or Foreign(one))
            for one in (member.value, member.setter)
        )
        self._survey([function, setter, *[native.cls] * (member.kind == "classmethod")])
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
        function = self.function(replace(definition, node=node), method.function.receiver)
        self.code(function)
        return Closure(function, method.original)

    def _declare_stored_names(self) -> None:
        """Give slots for `thing.name = ...` to all the classes that `thing` may be of."""
        for native in self.classes.values():
            if (native.is_designers or issubclass(native.cls, Player)) and not native.is_frozen:
                for name in self._stored_anywhere:
                    if (member := native.member(name)) is None or member.kind == "value":
                        native.stored.add(name)
                        native.declare(name)
        for name in self._updated_anywhere:
            for native in self.classes.values():
                if native.has_slot(name) or getattr(native.member(name), "kind", "") == "value":
                    native.stored.add(name)
                    native.declare(name)


def _is_harmless(foreign: object) -> bool:
    """Return whether something that stays in Python has no attributes to speak of, and gives nothing that has."""
    module = getattr(foreign, "__module__", None) or ""
    is_built_in = is_pure(foreign) and (module in ("math", "builtins") or isinstance(foreign, MethodDescriptorType))
    return type(foreign) in (object, WrapperDescriptorType) or is_built_in or is_left_to_python(foreign)


def c_array(items: Sequence[str]) -> str:
    """Return the C arguments for a number of words and an array of them."""
    return f"{len(items)}, ARRAY({', '.join(items) or 0})"


@functools.lru_cache(maxsize=4096)
def _forwarded(definition: Definition) -> tuple[str, list[str]] | None:
    """For a stand-in that only hands its parameters to the runtime, return the C function and those parameters."""
    match definition.node.body:
        case [ast.Return(ast.Call(ast.Attribute(ast.Name("c"), name), arguments))] if not definition.is_designers:
            names = [one.id for one in arguments if isinstance(one, ast.Name)]
            return (name, names) if len(names) == len(arguments) and set(names) <= set(definition.named) else None
    return None
