import importlib
import sys

import pytest

KERNEL = """
from playbench import cached_jit
from jit_helpers import doubled

@cached_jit()
def answer():
    return doubled() + 1
"""
HELPERS = """
import numba
from jit_laws import GRAVITY

@numba.njit
def doubled():
    return 2 * GRAVITY
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Import the kernel afresh, as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "jit_kernel.py").write_text(KERNEL)
    (tmp_path / "jit_helpers.py").write_text(HELPERS)

    def with_gravity(gravity):
        (tmp_path / "jit_laws.py").write_text(f"GRAVITY = {gravity}")
        answer = importlib.import_module("jit_kernel").answer
        result = answer(), "cached" if answer.stats.cache_hits else "compiled"
        for name in ("jit_kernel", "jit_helpers", "jit_laws"):
            del sys.modules[name]
        return result

    return with_gravity


def test_a_kernel_is_cached_until_a_file_that_it_imports_changes(load):
    assert [load(10), load(10), load(20)] == [(21, "compiled"), (21, "cached"), (41, "compiled")]
