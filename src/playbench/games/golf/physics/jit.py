"""How numba compiles this folder, and keeps what it has compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

PARTS: dict[str, Any] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "forceinline": True,
}
"""For `numba.jit_module`, which compiles a file's other functions. Only kernels can call those."""

_VERSION = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: F) -> F:
    """Compile a function that Python calls.

    numba's cache watches only the function's own file, so it is filed under a name that changes with any of them.
    """
    function.__qualname__ += "_" + _VERSION.hexdigest()[:12]
    options: dict[str, Any] = PARTS | {"no_cpython_wrapper": False}
    try:
        return cast(F, numba.njit(function, cache=True, **options))
    except RuntimeError:  # there is no folder to write to, in the package or in the user's home
        return cast(F, numba.njit(function, **options))
