"""How the kernel's functions are compiled. Numba takes records and arrays, which a type checker sees as `Any`."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Nothing here makes an array, and without references to count the kernel runs about half again as fast.
_njit: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)


def inner(function: F) -> F:
    """Only other compiled functions call it."""
    compiled: F = _njit(no_cpython_wrapper=True)(function)
    return compiled


def entry(function: F) -> F:
    """Python calls it. It is kept on disk, unless there is nowhere to write."""
    compiled: F
    try:
        compiled = _njit(cache=True, nogil=True)(function)
    except RuntimeError:
        compiled = _njit(nogil=True)(function)
    return compiled
