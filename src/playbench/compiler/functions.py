"""Functions as the translator holds them: their syntax trees, the names that they use, and other callables."""

import ast
import functools
import linecache
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any, Final, NamedTuple

from playbench.compiler.fallbacks import Fallback

COMPREHENSIONS: Final = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FIRST_ITERABLE: Final = ".0"
"""The parameter of the function that stands for a generator expression."""

_SCOPES: Final = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_MANGLED: Final[dict[type, str]] = {ast.Attribute: "attr", ast.Name: "id", ast.arg: "arg"}
"""Where Python renames a private name inside a class."""
_TRANSLATED_PACKAGES: Final = ("core", "parts", "bots", "games", "workers", "compiler")
_NUMERICAL_PACKAGES: Final = ("bots.phase_space", "bots.selfplay")
"""These stay in Python with their NumPy arrays, but for the following modules."""
_TRANSLATED_MODULES: Final = [f"bots.selfplay.{name}" for name in ("bot", "facts", "grids", "items", "reader")]
_generated_sources: Final[dict[str, str]] = {}

ANY_FUNCTION: Final = "any function"
"""Among a function's callees, it stands for a call of a value."""


@dataclass(eq=False)
class Definition:
    """A function's syntax tree, and what it takes to resolve the names in it."""

    node: ast.FunctionDef
    namespace: dict[str, Any]
    code: CodeType
    """The code object of the function itself, or of one that encloses it."""
    free: tuple[str, ...] = ()
    """The variables of enclosing functions that it uses, in the order of its cells."""
    owner: type | None = None
    """The class that `super()` starts from."""

    @property
    def is_designers(self) -> bool:
        return not is_playbench(self.namespace.get("__name__", ""))

    @cached_property
    def positional(self) -> list[str]:
        return [one.arg for one in self.node.args.posonlyargs + self.node.args.args]

    @cached_property
    def named(self) -> list[str]:
        return self.positional + [one.arg for one in self.node.args.kwonlyargs]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Return the `named` parameters, as the runtime needs them to bind keywords."""
        return tuple(self.named)

    @cached_property
    def parameters(self) -> list[str]:
        """Return all the parameters, in the order that the C function takes them."""
        return self.named + [one.arg for one in (self.node.args.vararg, self.node.args.kwarg) if one]

    @cached_property
    def bindings(self) -> Counter[str]:
        """Each local variable, with the number of places that may assign it, in nested functions too."""
        counts = Counter([*self.parameters, *_bound_names(self.node.body)])
        for node in own_nodes(self.node.body):
            for name in node.names if isinstance(node, ast.Nonlocal | ast.Global) else ():
                del counts[name]
        for node in ast.walk(self.node):
            counts.update(name for name in node.names if name in counts) if isinstance(node, ast.Nonlocal) else None
        return counts

    @cached_property
    def is_generator(self) -> bool:
        return has_yield(self.node.body)

    @cached_property
    def mentions_stop_iteration(self) -> bool:
        """Return whether the function is the designer's, and its file mentions `StopIteration`."""
        return self.is_designers and "StopIteration" in "".join(linecache.getlines(self.code.co_filename))

    def nested(self, node: ast.FunctionDef | ast.Lambda | ast.GeneratorExp, visible: Iterable[str]) -> "Definition":
        """Return the definition of a function inside this one, where the `visible` variables are in scope."""
        inner = Definition(_as_function(node), self.namespace, self.code)
        used = {one.id for statement in inner.node.body for one in ast.walk(statement) if isinstance(one, ast.Name)}
        declared = {name for one in own_nodes(inner.node.body) if isinstance(one, ast.Global) for name in one.names}
        inner.free = tuple(sorted(used.intersection(visible) - inner.bindings.keys() - declared))
        return inner


def is_playbench(module: str) -> bool:
    """Return whether a module is Playbench's own, rather than a game, be it a bundled one."""
    return module.startswith("playbench.") and not module.startswith("playbench.games.")


def is_library(module: str, own: Iterable[str]) -> bool:
    """Return whether a module's code stays in Python. The `own` packages are the game's, wherever they lie."""
    package, _, rest = module.partition(".")
    if package == "playbench":
        is_numerical = rest.startswith(_NUMERICAL_PACKAGES) and rest not in _TRANSLATED_MODULES
        return rest.partition(".")[0] not in _TRANSLATED_PACKAGES or is_numerical
    if package in own and package not in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return package in sys.stdlib_module_names or any(folder in file for folder in ("site-packages", "dist-packages"))


def definition_of(function: FunctionType) -> Definition | None:
    """Return a function's definition, or None if its source is missing or has changed since it was imported."""
    code = function.__code__
    node = _find_node(code, is_trusted=is_playbench(function.__globals__.get("__name__", "")))
    if node is None:
        return None
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    owner = cells.pop("__class__").cell_contents if "__class__" in cells else None
    return Definition(_as_function(node), function.__globals__, code, tuple(cells), owner)


def generate_function(text: str, **names: object) -> FunctionType:
    """Return the function that `text` defines, such that `definition_of` can find its source."""
    file = f"<generated {len(_generated_sources)}>"
    _generated_sources[file] = text
    defined: dict[str, FunctionType] = {}
    exec(compile(text, file, "exec", dont_inherit=True), {"__name__": __name__, **names}, defined)
    return defined.popitem()[1]


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield some nodes and their descendants, without entering the functions and classes that they define."""
    for node in nodes:
        yield node
        yield from own_nodes(_children_in_scope(node))


def _children_in_scope(node: ast.AST) -> Iterable[ast.AST]:
    if not isinstance(node, _SCOPES):
        return ast.iter_child_nodes(node)
    defaults = [] if isinstance(node, ast.ClassDef) else [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return [*getattr(node, "decorator_list", ()), *defaults]


def has_yield(body: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(body))


def target_names(targets: Iterable[ast.expr]) -> list[str]:
    nodes = (node for target in targets for node in ast.walk(target))
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _bound_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
                yield name
            case ast.alias():
                yield node.asname or node.name.partition(".")[0]
            case ast.MatchMapping(rest=str(name)):
                yield name
            case _ if isinstance(getattr(node, "name", None), str):  # a def, a class, `except ... as` or a pattern
                yield node.name  # type: ignore[attr-defined]
        if isinstance(node, ast.comprehension):
            yield from _bound_names([node.iter, *node.ifs])
        else:
            yield from _bound_names(_children_in_scope(node))


def _as_function(node: ast.FunctionDef | ast.Lambda | ast.GeneratorExp) -> ast.FunctionDef:
    if isinstance(node, ast.FunctionDef):
        return node
    function = ast.parse("def function(): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    if isinstance(node, ast.Lambda):
        function.name, function.args, function.body = "lambda", node.args, [ast.Return(node.body)]
    else:
        body: ast.stmt = ast.Expr(ast.Yield(node.elt))
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                body = ast.If(condition, [body], [])
            iterable = ast.Name(FIRST_ITERABLE, ast.Load()) if clause is node.generators[0] else clause.iter
            body = ast.For(clause.target, iterable, [body], [])
        assigned = [one.target.id for one in own_nodes([body]) if isinstance(one, ast.NamedExpr)]
        function.name, function.body = "genexpr", [ast.Nonlocal(assigned), body]
        function.args.args = [ast.arg(FIRST_ITERABLE)]
    return ast.fix_missing_locations(ast.copy_location(function, node))


class _Module:
    """The functions of one source text, by their first lines."""

    def __init__(self, text: str | bytes, file: str) -> None:
        self._text, self._file = text, file
        self.functions: dict[int, list[ast.FunctionDef | ast.Lambda]] = {}
        self._index(ast.parse(text), "")

    @cached_property
    def codes(self) -> set[CodeType]:
        return set(nested_codes(compile(self._text, self._file, "exec", dont_inherit=True)))

    def _index(self, node: ast.AST, class_name: str) -> None:
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(one.lineno for one in [node, *getattr(node, "decorator_list", ())])
            self.functions.setdefault(first, []).append(node)
        elif isinstance(node, ast.ClassDef):
            class_name = node.name.lstrip("_")
        elif (
            class_name
            and (field := _MANGLED.get(type(node)))
            and (name := getattr(node, field))[:2] == "__" != name[-2:]
        ):
            setattr(node, field, f"_{class_name}{name}")
        for child in ast.iter_child_nodes(node):
            self._index(child, class_name)


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


@lru_cache(maxsize=256)
def _module_at(file: str, version: object) -> _Module:
    return _Module(_generated_sources.get(file) or Path(file).read_bytes(), file)


def _find_node(code: CodeType, is_trusted: bool) -> ast.FunctionDef | ast.Lambda | None:
    file = code.co_filename
    try:
        module = _module_at(file, None if is_trusted else Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None
    if not is_trusted and code not in module.codes:
        return None
    on_line = module.functions.get(code.co_firstlineno, [])
    nodes = [node for node in on_line if getattr(node, "name", "<lambda>") == code.co_name]
    if len(nodes) > 1:  # of the lambdas that hold all its instructions, the innermost
        return next((node for node in nodes[::-1] if isinstance(node, ast.Lambda) and _holds(node.body, code)), None)
    return nodes[0] if nodes else None


@cache
def _spans(code: CodeType) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    places = [place for place in code.co_positions() if None not in place and place[2:] != (0, 0)]
    return [((line, column), (end_line, end_column)) for line, end_line, column, end_column in places]  # type: ignore[misc]


def _holds(body: ast.expr, code: CodeType) -> bool:
    """Return whether a lambda's body covers the instructions of `code`, but for a last one that spans the lambda."""
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    inside = [start <= first and last <= end for first, last in _spans(code)]
    return any(inside) and all(inside[:-1])


# Callables.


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
        """Return the cells that the translation uses, in its order."""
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


def c_array(items: Sequence[str]) -> str:
    """Return the C arguments for a number of words and an array of them."""
    return f"{len(items)}, ARRAY({', '.join(items) or 0})"


@functools.lru_cache(maxsize=4096)
def forwarding(definition: Definition) -> tuple[str, list[str]] | None:
    """For a stand-in that only hands its parameters to the runtime, return the C function and those parameters."""
    match definition.node.body:
        case [ast.Return(ast.Call(ast.Attribute(ast.Name("c"), name), arguments))] if not definition.is_designers:
            names = [one.id for one in arguments if isinstance(one, ast.Name)]
            return (name, names) if len(names) == len(arguments) and set(names) <= set(definition.named) else None
    return None
