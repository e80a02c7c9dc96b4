"""The decorators of `functools` and `contextlib`.

Most are applied when a module is imported, so the translator meets their results. `rewrap` applies the stand-in
to the same function again.
"""

import contextlib
import functools
from typing import Any, Final

from playbench.compiler.library.registry import MISSING, Memo, c, pure, replaces

_MAX_CACHED: Final = 200_000
_MANAGER_CODE: Final = contextlib.contextmanager(iter).__code__
_DISPATCH_CODE: Final = functools.singledispatch(iter).__code__  # type: ignore[attr-defined]


def wrapped_by_library(value: object) -> bool:
    code = getattr(value, "__code__", None) if callable(value) else None
    return isinstance(value, functools._lru_cache_wrapper) or code is _MANAGER_CODE or code is _DISPATCH_CODE


def rewrap(wrapper: Any) -> Any:
    if isinstance(wrapper, functools._lru_cache_wrapper):
        return cache(wrapper.__wrapped__, **wrapper.cache_parameters())
    if wrapper.__code__ is _MANAGER_CODE:
        return context_manager(wrapper.__wrapped__)
    return _dispatching(pure(wrapper.dispatch), tuple(wrapper.registry.values()))


def checking_self(method: Any, cls: type) -> Any:
    """Return a built-in method as it is taken from its class, such as `list.copy`."""

    def checked(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not isinstance(self, cls):
            raise TypeError
        return method(self, *arguments, **keywords)

    return checked


@replaces(functools.cache)
def cache(function: Any, maxsize: Any = None, typed: bool = False) -> Any:
    results = Memo()

    def cached(*arguments: Any, **keywords: Any) -> Any:
        key: Any = (arguments, tuple(keywords.items()), MISSING) if keywords else arguments
        if typed:
            key = (key, tuple([type(value) for value in [*arguments, *keywords.values()]]))
        elif len(key) == 1 and (type(key[0]) is int or type(key[0]) is str):
            key = key[0]  # as Python does, so that 1 and 1.0 have an entry each
        result = results.get(key, MISSING) if maxsize is None else results.pop(key, MISSING)
        if result is MISSING:
            result = function(*arguments, **keywords)
        elif maxsize is None:
            return result
        results[key] = result
        if len(results) > _MAX_CACHED:
            results.clear()
        elif maxsize is not None and len(results) > maxsize:
            del results[next(iter(results))]
        return result

    return cached


@replaces(functools.lru_cache)
def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    return cache(maxsize, 128) if callable(maxsize) else lambda function: cache(function, maxsize, typed)


@replaces(functools.wraps)
def wraps(wrapped: Any) -> Any:
    return lambda wrapper: wrapper


def _dispatching(dispatch: Any, functions: tuple[Any, ...]) -> Any:
    """The function mentions all the `functions`, so that they are translated."""
    return lambda *arguments, **keywords: functions and dispatch(type(arguments[0]))(*arguments, **keywords)


@replaces(contextlib.contextmanager)
def context_manager(function: Any) -> Any:
    return lambda *arguments, **keywords: _Manager(function(*arguments, **keywords))


class _Manager:
    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __enter__(self) -> Any:
        if (entered := next(self._generator, MISSING)) is MISSING:
            c.bail("error")
        return entered

    def __exit__(self, cls: Any, error: Any, traceback: Any) -> bool:
        if cls is not None:
            c.throw_into(self._generator, error)
        elif next(self._generator, MISSING) is not MISSING:
            c.bail("error")
        return True
