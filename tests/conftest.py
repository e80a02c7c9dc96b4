import gc
import os
import shutil
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings
from support import need

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

USUAL_COMPILER = os.environ.get("CC") or sysconfig.get_config_var("CC") or ""


def pytest_collection_finish():
    """Or every full collection of garbage would walk all the libraries that the tests have imported."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """PettingZoo cannot be installed on every Python that Playbench can."""
    try:
        return (yield)
    except ModuleNotFoundError as error:
        need(error.name != "pettingzoo", "PettingZoo")
        raise


@pytest.fixture(scope="session", autouse=True)
def _bundle_cache(tmp_path_factory, worker_id):
    """One empty cache for all the processes of a test run."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAYBENCH_CACHE", str((base if worker_id == "master" else base.parent) / "cache"))
        yield


def _optimise(patch, folder, level):
    """Have the usual C compiler build at this level, whatever it is asked for."""
    if os.name == "posix" and shutil.which(USUAL_COMPILER.partition(" ")[0]):
        script = folder / "cc"
        script.write_text(f'#!/bin/sh\nexec {USUAL_COMPILER} "$@" {level}\n')
        script.chmod(0o755)
        patch.setenv("CC", str(script))
        patch.delenv("LDSHARED", raising=False)


@pytest.fixture(scope="session", autouse=True)
def _hasty_compiler(tmp_path_factory):
    """Most of a build's time goes on optimising. The Tiny C Compiler, where there is one, halves what is left.

    It has no thread-local storage, which the headers of later Pythons ask for.
    """
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux" and sys.version_info < (3, 12) and shutil.which("tcc"):
            patch.setenv("CC", "tcc")
            patch.setenv("LDSHARED", "tcc -shared")
        else:
            _optimise(patch, tmp_path_factory.mktemp("compiler"), "-O0")
        yield


@pytest.fixture
def optimised(monkeypatch, tmp_path_factory):
    """Build as users do."""
    _optimise(monkeypatch, tmp_path_factory.mktemp("compiler"), "")


@pytest.fixture
def lightly_optimised(monkeypatch, tmp_path_factory):
    """Most of the speed, for half the time to build."""
    _optimise(monkeypatch, tmp_path_factory.mktemp("compiler"), "-O1")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder, and write a file there: by default a rules file that imports all it may need."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="game.py", imports=True):
        names = "Deck, Dice, Game, Hand, Player, Record, Secret, Workbook, param, tracked"
        header = f"from playbench import {names}" if imports and name.endswith(".py") else ""
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(header + textwrap.dedent(text), encoding="utf-8")
        return name

    return write
