"""The way in: from some Python values to a program and its C source."""

from collections.abc import Iterable, Mapping

from playbench.compiler.lowering.statements import lower
from playbench.compiler.program import Program


def translate(roots: Iterable[object], own_modules: Iterable[str] = (), fixed: Mapping[str, object] = {}) -> Program:
    """Return the program of all the code that the `roots` lead to. The `own_modules` count as no library."""
    program = Program(lower, own_modules, fixed)
    program.include(roots)
    return program
