"""The options with which numba compiles this folder."""

from typing import Any

from playbench import cached_jit

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "forceinline": True}

PARTS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
"""For `numba.jit_module`, which compiles a file's other functions. Only kernels can call those."""

kernel = cached_jit(**_OPTIONS)
"""Compiles a function that Python calls."""
