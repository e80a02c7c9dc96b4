"""Putting calls to a probe into a designer's functions while they are loaded. It is only for a worker of one's own."""

import ast
import gc
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

_PROBE = "_playbench_probe"


def probed(value: ast.expr, *more: ast.expr) -> ast.expr:
    """A call of the probe, which must give back its first argument."""
    return ast.copy_location(ast.Call(ast.Name(_PROBE, ast.Load()), [value, *more], []), value)


def install(module: ast.Module, file: Path, probe: Callable[..., Any]) -> None:
    """Give the functions of `file` the code that they have in `module`, wherever they are held."""
    compiled = compile(ast.fix_missing_locations(module), file, "exec", dont_inherit=True)
    codes = {(code.co_qualname, code.co_firstlineno): code for code in _codes_in(compiled) if _PROBE in code.co_names}
    gc.unfreeze()
    for loaded in [thing for thing in gc.get_objects() if type(thing) is FunctionType]:
        old = loaded.__code__
        new = codes.get((old.co_qualname, old.co_firstlineno))
        if new and new.co_freevars == old.co_freevars and Path(old.co_filename).resolve() == file:
            loaded.__code__, loaded.__globals__[_PROBE] = new, probe
    gc.freeze()


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in filter(inspect.iscode, code.co_consts):
        if "<" not in inner.co_qualname:
            yield from (inner, *_codes_in(inner))
