"""Rewriting a module's source into the Python that mypyc compiles well, without changing what it does.

Designers never see this code. mypyc's classes have fixed attributes, no descriptors, and evaluate their
defaults for each instance; so parameters, tracked numbers and constants are spelt out here in its terms.
"""

import ast
from dataclasses import dataclass
from pathlib import Path

import playbench
from playbench.core.copying import GENERATED
from playbench.core.fields import FIELD_PREFIX, TRACKER_PREFIX, is_constant
from playbench.playtest.sources import is_main_guard

_PRELUDE = """
import typing as _typing
import mypy_extensions as _mypy
if _typing.TYPE_CHECKING:
    import playbench.core.copying as _copying
    import playbench.core.tracker as _tracker
"""

_TRACKED = """
{prefix}{name}: "_tracker.Tracker"

@property
def {name}(self) -> {kind}:
    return self.{prefix}{name}.value

@{name}.setter
def {name}(self, value: {kind}) -> None:
    self.{prefix}{name}._set(value)
"""

_COPY_ONE = """
    try:
        value = original.{name}
    except AttributeError:
        pass
    else:
        twin.{name} = copier.clone(value)
"""

_STATE = frozenset({"Game", "Player", "Stream", "Tracker", "Part", "Pool"})

_NOT_NATIVE = frozenset(
    {"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "NamedTuple", "TypedDict", "Protocol", "Exception"}
)


@dataclass(frozen=True)
class Lowered:
    text: str
    origin: Path
    lines: dict[int, int]
    """The line in `origin` of each statement's line in `text`."""

    def line_in_origin(self, line: int) -> int:
        return self.lines[max((known for known in self.lines if known <= line), default=min(self.lines))]


@dataclass(frozen=True)
class Facts:
    """What lowering must know of the whole game."""

    holders: frozenset[str]
    """The names of the designer's game and player classes."""
    undeclared: dict[str, list[str]]
    """By class, attributes that the rules set without ever giving their type."""
    tracks_score: bool
    is_copied: bool
    """Whether bots will copy the game, so that it pays to generate code for that."""


def lower(file: Path, facts: Facts, *, is_designers: bool) -> Lowered:
    tree = ast.parse(file.read_bytes())
    if file.name == "splitmix.py" and not is_designers:
        tree = _Unsigned().visit(tree)
    tree = _Classes(file, facts, is_designers).visit(tree)
    tree.body = [statement for statement in tree.body if not is_main_guard(statement)]
    start = max(
        (at + 1 for at, line in enumerate(tree.body) if getattr(line, "module", "") == "__future__"),
        default=0,
    )
    tree.body[start:start] = _parsed(_PRELUDE, 1)
    text = ast.unparse(ast.fix_missing_locations(tree))
    lines = {new.lineno: old.lineno for new, old in zip(_statements(ast.parse(text)), _statements(tree), strict=True)}
    return Lowered(text + "\n", file, lines)


class _Unsigned(ast.NodeTransformer):
    """Unsigned 64-bit arithmetic in signed machine words: the same bits, if right shifts bring in zeros."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, int) and node.value >= 1 << 63:
            return ast.UnaryOp(ast.USub(), ast.Constant((1 << 64) - node.value))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.RShift):
            return ast.BinOp(node, ast.BitAnd(), ast.Constant((1 << 64 - ast.literal_eval(node.right)) - 1))
        return node


class _Classes(ast.NodeTransformer):
    def __init__(self, file: Path, facts: Facts, is_designers: bool) -> None:
        self._file = file
        self._is_designers = is_designers
        self._facts = facts

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(str(self._file)) if node.id == "__file__" else node

    def visit_ClassDef(self, node: ast.ClassDef) -> list[ast.stmt]:
        self.generic_visit(node)
        bases = {_last_name(base) for base in node.bases}
        if "NamedTuple" in bases or any(_last_name(line) == "dataclass" for line in node.decorator_list):
            return [node, *_annotations_restored(node)]
        if bases & _NOT_NATIVE:
            return [node]
        # Without this, a class cannot be made empty and then filled in, as copying a game does.
        node.decorator_list.append(ast.parse("_mypy.mypyc_attr(serializable=True)", mode="eval").body)
        node.body = [new for statement in node.body for new in self._member(node.name, statement)]
        if self._is_designers or node.name == "Player":
            for name in self._facts.undeclared.get(node.name, ()):
                node.body += _parsed(f"{name}: _typing.Any", node.lineno)
        if self._is_designers and node.name in self._facts.holders:
            _move_starting_values(node)
        is_state = self._is_designers or self._file.parent.name == "parts" or node.name in _STATE
        return [node, *_copier(node, self._is_designers)] if self._facts.is_copied and is_state else [node]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        """mypyc does not look up lazily exported names for `import *`."""
        if node.module == "playbench" and node.names[0].name == "*":
            node.names = [ast.alias(name) for name, home in playbench._HOMES.items() if not home.startswith("playtest")]
        return node

    def _member(self, owner: str, statement: ast.stmt) -> list[ast.stmt]:
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                kind = ast.unparse(annotation)
            case ast.Assign([ast.Name(name)], value):
                kind = ""
            case _:
                return [statement]
        spelt = ast.unparse(value)
        if not self._is_designers:
            # mypyc cannot override a property, so a tracked score becomes one in `Player` itself.
            is_tracked = (owner, name) == ("Player", "score") and self._facts.tracks_score
            source = _TRACKED.format(prefix=TRACKER_PREFIX, name=name, kind=kind) if is_tracked else ""
        elif isinstance(value, ast.Call) and _last_name(value) in ("param", "tracked"):
            kind = kind or "_typing.Any"
            source = f"{FIELD_PREFIX}{name}: _typing.ClassVar[object] = {spelt}\n"
            if _last_name(value) == "param":
                source += f"{name}: {kind}"
            elif not (name == "score" and self._facts.tracks_score):
                source += _TRACKED.format(prefix=TRACKER_PREFIX, name=name, kind=kind)
        elif is_constant(name) and name[:2] != "__" and "ClassVar" not in kind and "Final" not in kind:
            source = f"{name}: _typing.ClassVar{f'[{kind}]' if kind else ''} = {spelt}"
        elif not kind and owner in self._facts.holders and name[:2] != "__" and not isinstance(value, ast.Lambda):
            source = f"{name}: _typing.Any = {spelt}"
        else:
            source = ""
        return _parsed(source, statement.lineno) if source else [statement]


def _move_starting_values(node: ast.ClassDef) -> None:
    """Have `_start` make the annotated lists and the like, which mypyc would make for every copy too."""
    start = _parsed("def _start(self) -> None: super()._start()", node.lineno)[0]
    assert isinstance(start, ast.FunctionDef)
    for line in node.body:
        if (
            isinstance(line, ast.AnnAssign)
            and _is_field(line)
            and line.value
            and not isinstance(line.value, ast.Constant)
        ):
            start.body += _parsed(f"self.{ast.unparse(line.target)} = {ast.unparse(line.value)}", line.lineno)
            line.value = None
    node.body.append(start)


def _copier(node: ast.ClassDef, is_designers: bool) -> list[ast.stmt]:
    """A function that copies the attributes that a class evidently has. `Copier` sees to any others."""
    names = [ast.unparse(line.target) for line in node.body if isinstance(line, ast.AnnAssign) and _is_field(line)]
    if not is_designers:
        stored = (one for one in ast.walk(node) if isinstance(one, ast.Attribute) and isinstance(one.ctx, ast.Store))
        methods = {line.name for line in node.body if isinstance(line, ast.FunctionDef)}
        names += [one.attr for one in stored if ast.unparse(one.value) == "self" and one.attr not in methods]
    names = list(dict.fromkeys(name for name in names if name[:2] != "__"))
    head = f"def _copy_{node.name}(original: {node.name}, twin: {node.name}, copier: '_copying.Copier') -> None:"
    body = "".join(_COPY_ONE.format(name=name) for name in names)
    register = f"setattr({node.name}, {GENERATED!r}, (_copy_{node.name}, {names!r}))"
    return _parsed(f"{head}\n    value: object\n{body}\n{register}", node.lineno) if names else []


def _is_field(line: ast.AnnAssign) -> bool:
    return not is_constant(ast.unparse(line.target), ast.unparse(line.annotation))


def _annotations_restored(node: ast.ClassDef) -> list[ast.stmt]:
    """mypyc simplifies a record class's annotations, which `Workbook.records(into=...)` goes by."""
    fields = [line for line in node.body if isinstance(line, ast.AnnAssign)]
    spelt = {ast.unparse(line.target): ast.unparse(line.annotation) for line in fields}
    return _parsed(f"setattr({node.name}, '__annotations__', {spelt!r})", node.lineno)


def _last_name(node: ast.expr) -> str:
    """The `c` of `a.b.c`, `a.b.c(...)` or `a.b.c[...]`."""
    match node:
        case ast.Call(inner) | ast.Subscript(inner):
            return _last_name(inner)
        case ast.Attribute(_, name) | ast.Name(name):
            return name
    return ""


def _parsed(source: str, line: int) -> list[ast.stmt]:
    tree = ast.parse(source)
    for statement in _statements(tree):
        statement.lineno = line
    return tree.body


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
