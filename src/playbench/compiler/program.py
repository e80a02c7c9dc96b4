"""A whole program: the functions, classes and constants that can be reached from some roots.

Nothing is inferred about types. Each attribute name that the code uses is resolved against each class that can have
instances, which may bring in more code, until nothing new turns up. This is rapid type analysis.
"""

import ast
import enum
import functools
import re
import typing
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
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
from typing import Any, Final

from playbench.compiler import words
from playbench.compiler.classes import FIXED_TAGS, NativeClass, attributes_of, can_be_native, find_member
from playbench.compiler.functions import (
    Closure,
    Constructor,
    Definition,
    Foreign,
    Function,
    c_array,
    definition_of,
    forwarding,
    is_library,
)
from playbench.compiler.library.functional import checking_self, rewrap, wrapped_by_library
from playbench.compiler.library.registry import FUNCTIONS, Primitive, is_left_to_python, is_pure
from playbench.compiler.lookups import Lookups
from playbench.compiler.words import C
from playbench.core.record import Record

RUNTIME_ERRORS: Final = (KeyError, IndexError, ValueError, ZeroDivisionError, StopIteration, AttributeError, TypeError)
"""The errors that the runtime raises, in the order of its `enum Error`."""

_ATOMS: Final = (int, float, bool, NoneType, range)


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
        self.constants: list[object] = []
        self.texts: dict[str, int] = {"": 0}
        self.places: dict[tuple[str, int], int] = {("", 0): 0}
        """The designer's lines, numbered."""
        self.assumptions: dict[tuple[int, str], tuple[Mapping[str, Any], object]] = {}
        """The globals and class attributes that were taken as constant, each with its namespace and its value."""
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
        self.lookups = Lookups(self)
        for cls in (*FIXED_TAGS, *RUNTIME_ERRORS):
            if cls is not Record:
                self.instantiate(cls)

    def include(self, roots: Iterable[object]) -> None:
        """Translate all the code that some values lead to."""
        for root in roots:
            self.survey(root)
        size = None
        while size != (size := self.size):
            while self._pending:
                self._lower(self, self._pending.popleft())
            self.lookups.resolve()
        self.lookups.declare_stored_names()
        self._seen.clear()
        self._is_finished = True

    def covers(self, roots: Iterable[object]) -> bool:
        """Return whether the finished program also has all the code that some other values lead to."""
        try:
            for root in roots:
                self.survey(root)
            for native in self.classes.values():
                self.lookups.expose(native)
        except _UncoveredError:
            return False
        finally:
            self._seen.clear()
        return not self.broken_assumption()

    def open(self) -> None:
        if not self.is_open:
            self._grow()
            self.is_open = True

    def unique_name(self, wanted: str) -> str:
        name = base = re.sub(r"\W", "_", wanted, flags=re.ASCII) + "_"
        number = 1
        while name in self._names:
            name = f"{base}{(number := number + 1)}"
        self._names.add(name)
        return name

    def _grow(self) -> None:
        if self._is_finished:
            raise _UncoveredError

    @property
    def size(self) -> tuple[int, ...]:
        """Counts that grow whenever the C code would change."""
        slots = sum(one.slot_count for one in self.classes.values())
        return len(self.functions), len(self.classes), len(self.codes), len(self._pending), slots, *self.lookups.size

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
            self.lookups.mentioned.add(value)
            return self.text(value)
        if isinstance(value, Primitive):
            return value.name
        return f"constants[{self.constant_number(value)}]"

    def constant_number(self, value: object) -> int:
        if id(value) not in self._numbers:
            self._grow()
            self._numbers[id(value)] = len(self.constants)
            self.constants.append(value)
            self.survey(value)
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
            self.lookups.exposed[native] = {}
            if native.is_designers:
                self.survey(cls)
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

    def survey(self, root: object) -> None:
        """Take in the classes and the functions that a value holds."""
        waiting: list[Any] = [root]
        while waiting:
            value = waiting.pop()
            cls = type(value)
            if cls is str:
                self.lookups.mentioned.add(value)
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
        if forwarded := forwarding(definition):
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


def _is_harmless(foreign: object) -> bool:
    """Return whether something that stays in Python has no attributes to speak of, and gives nothing that has."""
    module = getattr(foreign, "__module__", None) or ""
    is_built_in = is_pure(foreign) and (module in ("math", "builtins") or isinstance(foreign, MethodDescriptorType))
    return type(foreign) in (object, WrapperDescriptorType) or is_built_in or is_left_to_python(foreign)
