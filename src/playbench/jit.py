"""Compiling a game's numerical code with numba, and keeping the result until its source changes."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def cached_jit(**options: Any) -> Callable[[F], F]:
    """Return a decorator like `numba.njit(cache=True, **options)`, which also notices a change in an imported file.

    numba watches only the function's own file, although it builds in the functions and constants of others. This
    compiles again after a change to any file of the same package or folder that the function's file imports at the top,
    directly or not.
    """
    import numba

    return _caching(partial(numba.njit, **options))


def cached_cfunc(signature: Any, **options: Any) -> Callable[[Any], Any]:
    """Return a decorator like `numba.cfunc(signature, cache=True, **options)`, cached as `cached_jit` does.

    It compiles at once. Of several processes that start together, one does so, and the others then load its work.
    """
    import numba

    from playbench.cache import locked

    def decorate(function: Any) -> Any:
        with locked(f"numba-{function.__name__}"):
            return _caching(partial(numba.cfunc, signature, **options))(function)

    return decorate


@contextmanager
def on_compiling(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` when numba first has to compile within this block, rather than load from its cache."""
    from numba.core.event import Listener, install_listener

    once = cache(announce)

    class Announcer(Listener):  # type: ignore[misc]
        def on_start(self, event: object) -> None:
            once()

        def on_end(self, event: object) -> None:
            pass

    with install_listener("numba:run_pass", Announcer()):
        yield


def _caching(make_decorator: Callable[..., Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        function.__qualname__ += f"_{_hash_of_sources(function.__module__)}"
        try:
            return cast(F, make_decorator(cache=True)(function))
        except RuntimeError:  # there is no folder to write to, in the package or in the user's home
            return cast(F, make_decorator()(function))

    return decorate


def _hash_of_sources(module: str) -> str:
    """Return a hash of a module and of all that it imports, directly or not, from its own package or folder."""
    package, own = module.partition(".")[0], _file_of(module)
    sources: dict[str, bytes] = {}
    unvisited = [module]
    while unvisited:
        file = _file_of(name := unvisited.pop())
        if own and file and name not in sources and (name.partition(".")[0] == package or file.parent == own.parent):
            sources[name] = file.read_bytes()
            unvisited += _imports(sources[name], sys.modules[name].__package__)
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:12]


def _file_of(module: str) -> Path | None:
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    return file if file.suffix == ".py" and file.is_file() else None


@cache
def _imports(source: bytes, package: str | None) -> list[str]:
    """Return the names that a module imports at its top level. Some of them are modules."""

    def names(node: ast.stmt) -> Iterator[str]:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (module := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{module}.{alias.name}" for alias in node.names)

    return [name for node in ast.parse(source).body for name in names(node)]
