"""The options with which numba compiles the kernel. It takes records and arrays, which a type checker sees as `Any`."""

from typing import Any

from playbench import cached_jit

# Nothing here makes an array, and without references to count the kernel runs about half again as fast.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

entry = cached_jit(nogil=True, **_OPTIONS)
"""Compiles a function that Python calls."""

inner = cached_jit(no_cpython_wrapper=True, **_OPTIONS)
"""Compiles a function that only other compiled functions call."""
