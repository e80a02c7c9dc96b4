"""What Python lends to the runtime: `Host` of runtime.c. It stands in for `Python.h`, which a build does not need."""

import ctypes
import math
import sys
from collections.abc import Callable
from typing import Final

from playbench.compiler.library.maths import C_FUNCTIONS

_Callback: Final = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_int, ctypes.POINTER(ctypes.c_uint64))

_FRAMES_IN_RESERVE: Final = 120
"""Of Python's recursion limit: for what calls the rules, and for what they call that does not count its depth."""
_MAX_DEPTH: Final = 2000
"""So that the C stack of any thread suffices."""

_API: Final = """
    PyGILState_Ensure PyGILState_Release Py_IncRef Py_DecRef PyObject_Call PyLong_FromLongLong PyFloat_FromDouble
    PyTuple_New PyUnicode_FromKindAndData PyTuple_SetItem PyList_Append PySequence_List PySequence_Tuple PyDict_New
    PyDict_SetItem PyLong_AsLongLongAndOverflow PyFloat_AsDouble PyObject_Size PyUnicode_AsUCS4
    PyTuple_GetItem PyErr_Fetch PyErr_NormalizeException PyException_SetTraceback
"""
_OBJECTS: Final = (None, True, False, int, float, str, tuple, slice, range, sys.getrefcount)
_Python: Final = ctypes.c_void_p * (len(_API.split()) + len(_OBJECTS) + 2)


class Host(ctypes.Structure):
    _fields_ = (
        ("call", _Callback),
        ("hash_bytes", ctypes.c_void_p),
        ("math", ctypes.c_void_p * 16),
        ("hash_of_none", ctypes.c_int64),
        ("compensates_floats", ctypes.c_int),
        ("compensates_ints", ctypes.c_int),
        ("runs_fall_with_ties", ctypes.c_int),
        ("max_depth", ctypes.c_int),
        ("python", _Python),
    )


def new_host(serve: Callable[..., None], mailbox: list[object]) -> Host:
    """The caller must keep it, and the `mailbox`, for as long as native code may run."""
    describe_hash = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p))(("PyHash_GetFuncDef", ctypes.pythonapi))
    libm = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else getattr(math, "__file__", None))
    compensates = (sum([1e100, small, -1e100]) == 1 for small in (1.0, 1))
    class_offset = object.__basicsize__ - ctypes.sizeof(ctypes.c_void_p)
    return Host(
        _Callback(serve),
        describe_hash()[0],
        (ctypes.c_void_p * 16)(*(_address(libm, name) for name in C_FUNCTIONS)),
        hash(None),
        *compensates,
        sys.version_info >= (3, 13),
        min(sys.getrecursionlimit(), _MAX_DEPTH) - _FRAMES_IN_RESERVE,
        _Python(
            *(_address(ctypes.pythonapi, name) for name in _API.split()), *map(id, (*_OBJECTS, mailbox)), class_offset
        ),
    )


def _address(library: ctypes.CDLL, function: str) -> int | None:
    return ctypes.cast(getattr(library, function), ctypes.c_void_p).value
