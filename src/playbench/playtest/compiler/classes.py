"""Lowering a class.

mypyc's classes have fixed attributes, no descriptors, and evaluate their defaults for each instance. So parameters,
tracked numbers, constants and starting values are spelt out here in its terms.
"""

import ast
from pathlib import Path

from playbench.core.copying import GENERATED
from playbench.core.fields import FIELD_PREFIX, TRACKER_PREFIX, is_constant
from playbench.playtest.compiler.facts import Facts
from playbench.playtest.compiler.records import is_record, lower_record
from playbench.playtest.compiler.syntax import last_name, parsed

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


class ClassLowering(ast.NodeTransformer):
    def __init__(self, file: Path, facts: Facts, is_designers: bool) -> None:
        self._file = file
        self._is_designers = is_designers
        self._facts = facts

    def visit_ClassDef(self, node: ast.ClassDef) -> list[ast.stmt]:
        self.generic_visit(node)
        if is_record(node):
            return lower_record(node)
        if _NOT_NATIVE.intersection(map(last_name, node.bases)):
            return [node]
        # Unless it is serializable, a class cannot be made empty and then filled in, as copying a game does.
        node.decorator_list.append(ast.parse("_mypy.mypyc_attr(serializable=True)", mode="eval").body)
        node.body = [new for statement in node.body for new in self._member(node.name, statement)]
        if self._is_designers or node.name == "Player":
            for name in self._facts.undeclared.get(node.name, ()):
                node.body += parsed(f"{name}: _typing.Any", node.lineno)
        if self._is_designers and node.name in self._facts.holders:
            _move_starting_values(node)
        is_state = self._is_designers or self._file.parent.name == "parts" or node.name in _STATE
        return [node, *_copier(node, self._is_designers)] if self._facts.is_copied and is_state else [node]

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
        elif isinstance(value, ast.Call) and last_name(value) in ("param", "tracked"):
            kind = kind or "_typing.Any"
            source = f"{FIELD_PREFIX}{name}: _typing.ClassVar[object] = {spelt}\n"
            if last_name(value) == "param":
                source += f"{name}: {kind}"
            elif not (name == "score" and self._facts.tracks_score):
                source += _TRACKED.format(prefix=TRACKER_PREFIX, name=name, kind=kind)
        elif is_constant(name) and name[:2] != "__" and "ClassVar" not in kind and "Final" not in kind:
            source = f"{name}: _typing.ClassVar{f'[{kind}]' if kind else ''} = {spelt}"
        elif not kind and owner in self._facts.holders and name[:2] != "__" and not isinstance(value, ast.Lambda):
            source = f"{name}: _typing.Any = {spelt}"
        else:
            source = ""
        return parsed(source, statement.lineno) if source else [statement]


def _move_starting_values(node: ast.ClassDef) -> None:
    """Have `_start` make the starting values, which mypyc would make for every copy too."""
    start = parsed("def _start(self) -> None: super()._start()", node.lineno)[0]
    assert isinstance(start, ast.FunctionDef)
    for line in node.body:
        if isinstance(line, ast.AnnAssign) and _is_field(line) and line.value:
            start.body += parsed(f"self.{ast.unparse(line.target)} = {ast.unparse(line.value)}", line.lineno)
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
    return parsed(f"{head}\n    value: object\n{body}\n{register}", node.lineno) if names else []


def _is_field(line: ast.AnnAssign) -> bool:
    return not is_constant(ast.unparse(line.target), ast.unparse(line.annotation))
