import gc
import os
import signal
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import pytest
from hypothesis import settings
from support import need

from playbench.loader.importing import forget_files

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


UNCHECKED_FOLDERS = ("balance", "bots", "cli", "learning", "loader", "playtest", "workers")


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, which the tests and their commands would inherit."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_auto_num_workers():
    """One more than the cores, as many tests wait for a browser or a server."""
    return (os.cpu_count() or 1) + 1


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
def _build_cache(tmp_path_factory, worker_id):
    """One empty cache for all the processes of a test run."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAYBENCH_CACHE", str((base if worker_id == "master" else base.parent) / "cache"))
        yield


@pytest.fixture(scope="session", autouse=True)
def _hasty_compiler():
    """Most of a build's time goes on optimising."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAYBENCH_CFLAGS", "-O0")
        yield


@pytest.fixture(scope="session", autouse=True)
def _hasty_learning():
    """A plain `selfplay` learns for a moment here. In a command's own process, give it `games=`. No server learns."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAYBENCH_LEARN_MINUTES", "0")
        patch.setattr("playbench.bots.selfplay.request.DEFAULT_MINUTES", 0.001)
        yield


@pytest.fixture(autouse=True)
def _without_automatic_checks(request, monkeypatch):
    """They would add a third to the time of the tests that make a new game each. The other folders keep them."""
    if request.path.parent.name in UNCHECKED_FOLDERS:
        monkeypatch.setattr("playbench.checks.automatic._first_fault", lambda concern, job, find: None)


@pytest.fixture(autouse=True)
def _planted_as_imported(request):
    """A test that names `planted.py` by its path has it imported anew, after which its first classes have no file."""
    if isinstance(planted := getattr(request.module, "planted", None), ModuleType):
        forget_files()
        sys.modules["planted"] = planted


@pytest.fixture
def optimised(monkeypatch):
    """Build as users do."""
    monkeypatch.delenv("PLAYBENCH_CFLAGS")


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
