"""Rewriting a lowered module's unannotated functions by the guesses about them."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace

from playbench.playtest.compiler.guessing.candidates import Guesses, candidates, parameters
from playbench.playtest.compiler.guessing.code import PRELUDE, Code, is_of, spelt, sure, unknown, verbatim
from playbench.playtest.compiler.guessing.declarations import ANY, BUILT_IN, Declarations
from playbench.playtest.compiler.guessing.expressions import Expressions
from playbench.playtest.compiler.guessing.statements import rewritten
from playbench.playtest.compiler.lowering import Lowered
from playbench.playtest.compiler.syntax import last_name, parsed, statements

_SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_RETURN_NOTHING = ("__init__", "prepare", "setup", "play_round", "finish", "redeal")


def specialise(module: Lowered, guesses: Mapping[str, Guesses], declarations: Declarations) -> Lowered:
    tree = ast.parse(module.text)
    constants = declarations.constants(tree)
    bound = _names_bound(tree)
    outside = Expressions(
        declarations,
        {},
        {name: Code(name, kind) for name, kind in constants.items()},
        frozenset(vars(builtins).keys() - bound),
        frozenset(_from_standard_library(tree)),
    )
    for name, function in list(candidates(tree)):
        owner = name.rpartition(".")[0]
        if name in guesses and (not owner or declarations.is_native(owner)):
            _specialise(function, owner, replace(outside, guesses=guesses[name]))
    for place, line in enumerate(tree.body):
        if isinstance(line, ast.Assign) and (name := ast.unparse(line.targets[0])) in constants:
            [tree.body[place]] = parsed(f"{name}: _Final = {ast.unparse(line.value)}", line.lineno)
    classes = sorted(set(re.findall(rf"\b{spelt('')}(\w+)", ast.unparse(tree))) - set(BUILT_IN))
    imports = [f"from {declarations.home(name)} import {name} as {spelt(name)}" for name in classes]
    start = next(at for at, line in enumerate(tree.body) if isinstance(line, ast.Import))  # lowering's own prelude
    tree.body[start:start] = parsed(f"{PRELUDE}if _TYPE_CHECKING: {'; '.join(imports) or 'pass'}", 1)
    text = ast.unparse(tree)
    pairs = zip(statements(ast.parse(text)), statements(tree), strict=True)
    return replace(
        module, text=text + "\n", lines={new.lineno: module.line_in_origin(old.lineno) for new, old in pairs}
    )


def _specialise(function: ast.FunctionDef, owner: str, outside: Expressions) -> None:
    """Give it two bodies: one for arguments of the usual kinds, which keeps numbers bare, and one for any."""
    given = [one.arg for one in parameters(function)]
    own = _names_bound(function)
    variables = {name: code for name, code in outside.variables.items() if name not in own}
    is_method = not {"staticmethod", "classmethod"} & set(map(last_name, function.decorator_list))
    if owner and is_method and given and not any(given[0] in _names_bound(line) for line in function.body):
        variables[given[0]] = Code(given[0], owner)
    general = replace(outside, variables=variables)
    kinds = _sure_variables(function, general)
    quick = replace(general, variables=variables | _renamed(kinds))
    tested = [name for name in given if name in kinds]

    line = function.lineno
    documentation = function.body[:1] if ast.get_docstring(function) is not None else []
    written = function.body[len(documentation) :]
    names = dict.fromkeys(node.id for node in _in_scope(function) if isinstance(node, ast.Name) and _is_bound(node))
    head = [f"{name}: _Any" for name in names if name not in given]
    head += [f"{quick.variables[name].text}: {spelt(kind)}" for name, kind in kinds.items()]
    body = parsed("\n".join(f"{quick.variables[name].text} = {sure(name, kinds[name]).text}" for name in tested), line)
    body += rewritten(written, quick)
    if tested:
        test = " and ".join(is_of(unknown(name).text, kinds[name]) for name in tested)
        body = [ast.If(verbatim(test), body, rewritten(written, general.unguessed), lineno=line)]
    function.body = [*documentation, *parsed("\n".join(head), line), *body]
    gives = any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
    function.returns = verbatim("None" if owner and function.name in _RETURN_NOTHING and not gives else "_Any")


def _sure_variables(function: ast.FunctionDef, outside: Expressions) -> dict[str, str]:
    """Those that keep one kind throughout, if the arguments among them begin with it."""
    names = [one.arg for one in parameters(function)]
    names += [node.id for node in _in_scope(function) if isinstance(node, ast.Name) and _is_bound(node)]
    inner = {name for node in ast.walk(function) if isinstance(node, _SCOPES) for name in _names_bound(node)}
    seen = {name: outside.likely(verbatim(name)) for name in names if name not in {*inner, *outside.variables}}
    kinds = {name: kind for name, kind in seen.items() if kind}
    while True:
        assuming = replace(outside, guesses={}, variables=outside.variables | _renamed(kinds))
        upheld = {
            name: kind
            for name, kind in kinds.items()
            if all(_kind_given(binding, assuming) == kind for binding in _bindings(function, name))
        }
        if upheld == kinds:
            return kinds
        kinds = upheld


def _renamed(kinds: Mapping[str, str]) -> dict[str, Code]:
    return {name: Code(f"_sure_{name}", kind) for name, kind in kinds.items()}


def _bindings(function: ast.FunctionDef, name: str) -> Iterator[ast.AST]:
    """Each piece of syntax that gives a variable a value, or takes it away."""
    for node in ast.walk(function):
        is_target = (
            isinstance(one, ast.Name) and one.id == name and _is_bound(one) for one in ast.iter_child_nodes(node)
        )
        if any(is_target) or (isinstance(node, ast.ExceptHandler) and node.name == name):
            yield node


def _kind_given(binding: ast.AST, expressions: Expressions) -> str:
    match binding:
        case ast.Assign([_], value):
            return expressions.value(value).kind
        case ast.AugAssign(target, operator, value):
            return expressions.value(ast.BinOp(verbatim(ast.unparse(target)), operator, value)).kind
        case ast.For(_, items):
            return expressions.iterable(items).kind
    return ANY


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _SCOPES):
            yield from (child, *_in_scope(child))


def _is_bound(node: ast.Name) -> bool:
    return not isinstance(node.ctx, ast.Load)


def _names_bound(code: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(code):
        match node:
            case ast.Name(name) if _is_bound(node):
                names.add(name)
            case ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name) | ast.ExceptHandler(_, str(name)):
                names.add(name)
            case ast.alias(name, other):
                names.add(other or name)
    return names


def _from_standard_library(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] in sys.stdlib_module_names:
            yield from (alias.asname or alias.name for alias in node.names)
