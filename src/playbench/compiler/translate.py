"""Translating Python values, and all that they reach, into one C file and an image of its constants."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final

from playbench.compiler import words
from playbench.compiler.classes import SPECIAL_METHODS, NativeClass
from playbench.compiler.crossing import Crossing, Heap, contents_of, has_changed, is_mutable
from playbench.compiler.functions import ANY_FUNCTION, COMPREHENSIONS, Function, c_array, is_playbench
from playbench.compiler.library.registry import Memo
from playbench.compiler.lookups import Dispatcher, LookupSite
from playbench.compiler.lowering.exceptions import resume_cases
from playbench.compiler.lowering.statements import lower
from playbench.compiler.program import RUNTIME_ERRORS, Program
from playbench.compiler.words import C
from playbench.core.record import Record

_MEMBER_KINDS: Final = {"method": C.MEMBER_METHOD, "property": C.MEMBER_PROPERTY}

_MAX_CASES_INLINED = 3
_FRAMES_A_CALL = 2
"""What a call may cost of Python's recursion limit, since one through a built-in counts twice."""


class Image:
    """The data that a program starts with: its constants, its classes and what all games share.

    None of it is in the C source, so one build serves any workbook and any parameters. It must not change, since Python
    has its own copy, which plays the games that bail out. So it is watched on both sides.
    """

    def __init__(self, heap: Heap, shared: Mapping[str, object], uncopied: Iterable[object]) -> None:
        """Copy it all into a heap that has just been reset."""
        self._heap = heap
        self._crossing = Crossing(heap)
        self._crossing.unique = set()
        self._watched: list[tuple[object, list[object], str]] = []
        self._names: dict[int, str] = {}
        program = heap.program
        for text in program.texts:  # which gives them the numbers that the C source has for them
            heap.text_word(text)
        names = {id(value): f"the global {name}" for (_, name), (_, value) in program.assumptions.items()}
        with self._crossing.filling_later():  # hashing a key may run the program's own methods
            constants = [self._take(value, names.get(id(value), "a default value")) for value in program.constants]
            heap.request("constants", *constants)
            for native in program.classes.values():
                self._define(native)
            heap.request("errors", *map(self._crossing.to_native, RUNTIME_ERRORS))
            for name, value in shared.items():
                self._take(value, name)
        self._rank_tuples()
        heap.request("watch", *self._names)
        heap.request("share", *(heap.words[id(value)][1] for value in uncopied if id(value) in heap.words))
        heap.shared_handles = set(heap.handles)

    def find_change(self) -> str:
        """Return the name of something that has changed, if anything has."""
        natively = self._names.get(self._heap.request("find_change"))
        in_python = (name for value, before, name in self._watched if has_changed(value, before))
        return natively or self._heap.program.broken_assumption() or next(in_python, "")

    def _take(self, value: object, name: str) -> int:
        """Copy a value for good, and watch it under a name."""
        word, heap = self._crossing.to_native(value), self._heap
        new, self._crossing.imported = self._crossing.imported, {}
        if not new:
            return word
        heap.words |= new
        heap.originals |= {counterpart: original for original, counterpart in new.values()}
        heap.request("keep", *(counterpart for _, counterpart in new.values()))
        caches = _reachable_values([original for original, _ in new.values() if _keeps_cache(original)], new)
        for key, (original, counterpart) in new.items():
            if key not in caches and is_mutable(original):
                self._names[counterpart] = name
                self._watched.append((original, contents_of(original), name))
        return word

    def _rank_tuples(self) -> None:
        """Put the tuples of each class in order now, so that comparing two is as quick as comparing numbers."""
        by_class: defaultdict[type, list[Any]] = defaultdict(list)
        for value in self._crossing.unique or ():
            if isinstance(value, tuple) and all(type(item) in (int, str) for item in value):
                by_class[type(value)].append(value)
        for cls, values in by_class.items():
            if all(getattr(cls, name) is getattr(tuple, name) for name in ("__lt__", "__le__", "__gt__", "__ge__")):
                [(shape, _)] = Counter(map(_shape, values)).most_common(1)
                ranked = sorted(value for value in values if _shape(value) == shape)
                known = self._heap.words
                self._heap.request("rank", *(known[id(value)][1] for value in ranked if id(value) in known))

    def _define(self, native: NativeClass) -> None:
        """Fill in a class's `Type`."""
        heap, exposed = self._heap, self._heap.program.lookups.exposed[native]
        class_value = self._crossing.to_native(native.cls)

        def take(name: str, value: object) -> int:
            return self._take(value, f"{native.cls.__name__}.{name}")

        blank = heap.new(0, *[0] * native.words) if native.has_slots else 0
        for name, value in native.class_values.items():
            heap.write(blank, native.slots[name], take(name, value))
        members = dict.fromkeys(native.names, self._member(C.MEMBER_UNTRANSLATED, words.NONE, words.NONE))
        for name, member in exposed.items():
            value = take(name, member.value)
            if member.kind == "classmethod":
                value = heap.new(C.TAG_METHOD, value, class_value)
            members[name] = self._member(
                _MEMBER_KINDS.get(member.kind, C.MEMBER_VALUE), value, take(name, member.setter)
            )
        slots = {name: words.int_word(position) for name, position in native.slots.items()}
        tables = [self._table(slots), self._table(members)] if native.is_looked_up_natively else [0, 0]
        numbers = (native.words, native.first_slot & words.WORD_MASK, native.flags, native.lasting_words)
        heap.request("define_type", native.tag_value, class_value, *tables, blank, *numbers)
        for name in [*dict(native.special_methods()), *exposed.keys() & {"__items__", "__uncopied__"}]:
            heap.request("special", native.tag_value, heap.text_word(name), take(name, exposed[name].value))

    def _member(self, kind: int, value: int, setter: int) -> int:
        return self._heap.request("tuple", C.TAG_TUPLE, words.int_word(kind), value, setter)

    def _table(self, entries: dict[str, int]) -> int:
        heap = self._heap
        table = heap.new(C.TAG_DICT, *[0] * C.DICT_WORDS)
        heap.request(
            "fill_dict", table, *(word for name, entry in entries.items() for word in (heap.text_word(name), entry))
        )
        return table


def _shape(items: tuple[object, ...]) -> tuple[type, ...]:
    return tuple(map(type, items))


def _keeps_cache(value: object) -> bool:
    """Return whether an object changes only to remember results, as a board's routes do."""
    cls = type(value)
    return cls is Memo or (is_playbench(cls.__module__) and hasattr(cls, "_is_immutable"))


def _reachable_values(roots: list[object], among: Mapping[int, object]) -> set[int]:
    found: set[int] = set()
    while roots:
        value = roots.pop()
        if id(value) in among and id(value) not in found:
            found.add(id(value))
            roots += contents_of(value)
    return found


# The C file.


def emit(program: Program) -> str:
    """Return the C source of a program."""
    functions, recursive = list(program.functions.values()), _recursive(program)
    parts = [
        '#include "runtime.h"',
        f"V constants[{len(program.constants) + 1}];\nconst int constant_count = {len(program.constants)};",
        *(_class(native) for native in program.classes.values() if native.has_slots or not native.is_fixed),
        "\n".join(f"LOCAL {_signature(function)};" for function in functions),
        *(_class_test(program, *key, *names) for key, names in program.lookups.class_tests.items()),
        *(_member_test(program, *key, name) for key, name in program.lookups.member_tests.items()),
        *(_dispatcher(program, site, dispatcher) for site, dispatcher in program.lookups.sites.items()),
        *(_function(function, function.name in recursive) for function in functions),
        *map(_entry, program.codes),
        "const Code codes[] = {\n" + "".join(_code(program, function) for function in program.codes) + "};",
    ]
    return "\n\n".join(parts) + "\n"


# Classes.


def _class(native: NativeClass) -> str:
    tag = "" if native.is_fixed else f"#define {native.tag} {native.tag_value:#x}\n"
    arguments = f"{native.tag}, {native.words}, {int(bool(native.class_values))}"
    return f"{tag}#define new_{native.name}() new_instance({arguments})"


def _is_one_of(natives: Iterable[NativeClass]) -> str:
    tests = {int: "IS_EXACT_INT(self)", float: "IS_FLOAT(self)"}
    return (
        " || ".join(tests.get(one.cls) or f"{'CLASS_' * one.can_be_unique}TAG(self) == {one.tag}" for one in natives)
        or "0"
    )


def _class_test(program: Program, classes: tuple[type, ...], is_exact: bool, name: str, constant: str) -> str:
    natives = [
        one for one in program.classes.values() if (one.cls in classes if is_exact else issubclass(one.cls, classes))
    ]
    foreign = f"{'is_exactly' if is_exact else 'is_instance_slow'}(self, {constant})"
    tests = [_is_one_of(natives), f"(UNLIKELY(IS_FOREIGN(self)) && {foreign})"]
    if any(hasattr(cls, "__next__") and cls is not Iterator and program.is_library(cls.__module__) for cls in classes):
        tests.insert(0, "((TAG(self) == TAG_ITERATOR || TAG(self) == TAG_GENERATOR) && class_of(self))")  # which bails
    return f"INLINE int {name}(V self) {{ return {' || '.join(tests)}; }}"


def _member_test(program: Program, cls: type, method: str, name: str) -> str:
    natives = [
        one
        for one in program.classes.values()
        if getattr(one.member(method), "base", None) is cls and not one.has_slot(method)
    ]
    return f"INLINE int {name}(V self) {{ return {_is_one_of(natives)}; }}"


# Dispatchers: a test of the tag for each class that has the name, and the runtime's lookup for all else.


def _dispatcher(program: Program, site: LookupSite, dispatcher: Dispatcher) -> str:
    count = site.positional + len(site.keywords) + (site.kind in ("set", "force"))
    arguments, name = [f"a{number}" for number in range(count)], program.text(site.name)
    keywords = program.keywords(dict(zip(site.keywords, arguments[site.positional :], strict=False)))
    passed = f"{c_array(arguments[: site.positional])}{f', {keywords}' if site.keywords else ''}"
    groups: defaultdict[str, list[NativeClass]] = defaultdict(list)
    for native, member in dispatcher.cases.items():
        if case := _case(site, native, member, passed):
            groups[case].append(native)
    is_closed = bool(groups) and not program.lookups.may_need_lookup(site)
    lines = [case if site.cls else f"if ({_is_one_of(natives)}) {{ {case} }}" for case, natives in groups.items()]
    lookup = {
        "get": f"get_attribute(self, {name})",
        "peek": "0",
        "has": f"has_attribute(self, {name})",
        "set": f"set_attribute(self, {name}, a0)",
        "force": f"force_attribute(self, {name}, a0)",
        "call": f"call_method(self, {name}, {passed}{'' if site.keywords else ', 0'})",
    }[site.kind]
    last = f"return {lookup};"
    if is_closed:  # which spares the C compiler a path that rejoins, and tells it the class from here on
        last = f"lacks_attribute(self, {name});" if site.kind == "get" else 'bail("untranslated:an attribute");'
    head = "INLINE" if len(groups) <= _MAX_CASES_INLINED else "LOCAL"
    parameters = ", ".join(f"V {one}" for one in ["self", *arguments])
    body = "".join(f"  {line}\n" for line in [*lines, last])
    return f"{head} V {dispatcher.name}({parameters}) {{\n{body}}}"


def _case(site: LookupSite, native: NativeClass, member: str | None, passed: str) -> str:
    """Return the statements for one class; none if it is left to the runtime."""
    if site.kind == "has" and native.is_stand_in:
        return ""
    if site.name not in native.slots:
        is_closed = native.is_fixed and not native.has_slots and native.is_looked_up_natively
        if site.kind == "has" and is_closed and native.member(site.name) is None:
            return "return FALSE;"
        return f"return {member};" if member else ""
    slot = f"SLOT(self, {native.slots[site.name]})"
    if site.kind in ("set", "force"):
        is_writable = native.has_slots and (site.kind == "force" or not native.is_frozen)
        return f"return {slot} = a0;" if is_writable else ""
    call = f"{'call_slow' if site.keywords else 'call'}({slot}, {passed})"
    found = f"return {({'has': 'TRUE', 'call': call}).get(site.kind, slot)};"
    if site.name in native.class_values or not native.has_slots:
        return found
    return f"if (LIKELY({slot})) {found}" + (f" return {member};" if member else "")


# Functions.


def _parameters(function: Function) -> list[str]:
    definition = function.definition
    return ["closure"] * bool(definition.free) + [f"a{number}" for number in range(len(definition.parameters))]


def _signature(function: Function, suffix: str = "") -> str:
    return f"V {function.name}{suffix}({', '.join(f'V {name}' for name in _parameters(function)) or 'void'})"


def _function(function: Function, is_recursive: bool) -> str:
    name, parameters, body = function.name, _parameters(function), "\n".join(function.lines)
    if not function.definition.is_generator:
        declarations = "".join(f"  {declaration};\n" for declaration in function.declarations)
        if not is_recursive:
            return f"LOCAL {_signature(function)} {{\n{declarations}{body}\n}}"
        inner = f"LOCAL {_signature(function, 'body')} {{\n{declarations}{body}\n}}"
        return f"{inner}\n\nLOCAL {_signature(function)} {_counting_depth(function, ', '.join(parameters))}"
    fields = "".join(
        f" {declaration};" for declaration in [*(f"V {one}" for one in parameters), *function.declarations]
    )
    resume = _counting_depth(function, "generator") if is_recursive else f"{{ return {name}body(generator); }}"
    volatile = "volatile " * any(label.startswith("handler") for label in function.resumes.values())
    return f"""typedef struct {{ Generator head;{fields} }} {name}Frame;

LOCAL V {name}body(Generator *generator) {{
  {name}Frame *frame = ({name}Frame *)generator;
  {volatile}int state = generator->state;
  generator->state = RUNNING;
  switch (state) {{ {resume_cases(function.resumes)} }}
{body}
}}

LOCAL V {name}resume(Generator *generator) {resume}

LOCAL {_signature(function)} {{
  {name}Frame *frame = allocate(sizeof *frame);
  frame->head.resume = {name}resume;{"".join(f" frame->{one} = {one};" for one in parameters)}
  return BOX(frame, TAG_GENERATOR);
}}"""


def _counting_depth(function: Function, arguments: str) -> str:
    frames = _FRAMES_A_CALL * (1 + _nesting(function.definition.node))
    call = f"V result = {function.name}body({arguments});"
    return f"{{\n  enter({frames});\n  count_iteration();\n  {call}\n  depth -= {frames};\n  return result;\n}}"


def _nesting(node: ast.AST) -> int:
    """Return how deep comprehensions and lambdas nest, as each may have a frame in Python."""
    deepest = max((_nesting(child) for child in ast.iter_child_nodes(node)), default=0)
    return deepest + isinstance(node, (*COMPREHENSIONS, ast.Lambda))


def _entry(function: Function) -> str:
    arguments = ["closure"] * bool(function.definition.free)
    arguments += [f"arguments[{number}]" for number in range(len(function.definition.parameters))]
    return (
        f"LOCAL V {function.name}entry(V closure, V *arguments) {{ return {function.name}({', '.join(arguments)}); }}"
    )


def _code(program: Program, function: Function) -> str:
    definition, signature = function.definition, function.definition.node.args
    positional = len(definition.positional)
    numbers = [
        positional if positional == len(definition.parameters) else -1,
        *(positional, len(signature.posonlyargs), len(signature.kwonlyargs)),
        *(int(bool(signature.vararg)), int(bool(signature.kwarg)), len(definition.free)),
        program.constant_number(definition.names),
    ]
    return f"  {{{function.name}entry, {', '.join(map(str, numbers))}}},\n"


def _recursive(program: Program) -> set[str]:
    """Return the functions that must count their depth: the designer's that may call themselves, however indirectly.

    Of Playbench's own, only those that do so directly can go deep.
    """
    graph = {function.name: function.callees for function in program.functions.values()}
    graph[ANY_FUNCTION] = program.callables
    for site, dispatcher in program.lookups.sites.items():
        calls_value = site.kind == "call" and any(_holds_value(one, site.name) for one in dispatcher.cases)
        graph[dispatcher.name] = dispatcher.callees | ({ANY_FUNCTION} if calls_value else set())
    found = set()
    for function in program.functions.values():
        definition = function.definition
        is_implicit = definition.is_designers and definition.node.name in SPECIAL_METHODS  # an operator may call it
        reached = _reachable(graph, function.name) if definition.is_designers else function.callees
        if is_implicit or function.name in reached:
            found.add(function.name)
    return found


def _holds_value(native: NativeClass, name: str) -> bool:
    member = native.member(name)
    return (
        native.cls is Record or native.has_slot(name) or (member is not None and member.kind in ("value", "property"))
    )


def _reachable(graph: dict[str, set[str]], start: str) -> Iterator[str]:
    seen, waiting = set[str](), [start]
    while waiting:
        new = graph[waiting.pop()] - seen
        yield from new
        seen |= new
        waiting += new


def translate(roots: Iterable[object], own_modules: Iterable[str] = (), fixed: Mapping[str, object] = {}) -> Program:
    """Return the program of all the code that the `roots` lead to. The `own_modules` count as no library."""
    program = Program(lower, own_modules, fixed)
    program.include(roots)
    return program
