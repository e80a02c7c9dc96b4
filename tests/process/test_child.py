"""The child process and its protocol, with real processes on both sides."""

import pickle
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from support import wait_until

from playbench.process.child import ChildClosedError, ChildLostError, ChildProcess, ChildSpec, _bypass_launcher
from playbench.tables.engines.pool import EngineProcess, EngineProgram

EVALUATOR = """
import os, time
from playbench.process.child import json_codec, serve
from playbench.tables.engines.pool import EngineProcess, EngineProgram
serve(json_codec(), lambda code: (eval(code), b"body"), lambda code, error: type(error).__name__)
"""


def started(program=EVALUATOR):
    child = ChildProcess(ChildSpec([sys.executable, "-c", program]))
    assert child.start()
    return closing(child)


def test_a_child_answers_despite_prints_and_errors_and_lacks_the_servers_secrets(monkeypatch):
    monkeypatch.setenv("PLAYBENCH_DB", "secret")
    with started() as child:
        assert child.call("print('1 2') or 6 * 7") == (42, b"body")
        assert child.call("input()") == ("EOFError", b"")
        assert child.call("object()") == ("PydanticSerializationError", b"")
        assert child.call("os.getenv('PLAYBENCH_DB')")[0] is None
        assert not child.start()


def test_a_child_that_dies_or_overruns_is_started_again_and_one_that_is_closed_is_not():
    with started() as child:
        with pytest.raises(ChildLostError) as lost:
            child.call("os._exit(7)")
        assert lost.value.status == 7
        assert child.start()
        pid, _ = child.call("os.getpid()")
        with pytest.raises(ChildLostError, match=r"after 0\.1 s"):
            child.call("time.sleep(60)", timeout=0.1)
        assert not psutil.pid_exists(pid)
        assert child.start()
        threading.Timer(0.1, child.close).start()
        with pytest.raises(ChildClosedError):
            child.call("time.sleep(60)")
        with pytest.raises(ChildClosedError):
            child.start()


def test_the_timeout_holds_for_a_child_that_does_not_even_read():
    with started("import time; time.sleep(60)") as child, pytest.raises(ChildLostError, match="still running"):
        child.call("", bytes(1_000_000), timeout=0.1)


class Touch:
    def __reduce__(self):
        return Path.touch, (Path("unpickled").absolute(),)


@pytest.mark.parametrize("junk", [b"hello\n", b"-1 0\n{}", b"2 99999999\n{}", b"2 5\n{}ab", b"1 0\n{", "a pickle"])
def test_junk_is_refused_and_a_pickle_is_never_loaded(junk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if junk == "a pickle":
        junk = b"%d 0\n%b" % (len(head := pickle.dumps(Touch())), head)
    with (
        started(f"import sys; input(); sys.stdout.buffer.write({junk!r})") as child,
        pytest.raises(ChildLostError, match="without a usable answer"),
    ):
        child.call("")
    assert not Path("unpickled").exists()


def test_a_child_that_loops_ends_when_its_parent_is_killed():
    program = f"""
import sys
from playbench.process.child import ChildProcess, ChildSpec
from playbench.tables.engines.pool import EngineProcess, EngineProgram
child = ChildProcess(ChildSpec([sys.executable, "-c", {EVALUATOR!r}]))
child.start()
child.call("print(os.getpid(), flush=True) or any(0 for _ in iter(int, 1))")
"""
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stderr.readline()))
        parent.kill()

    def has_ended():
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        wait_until(has_ended)
    finally:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def test_the_launcher_of_a_windows_venv_is_bypassed(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "_base_executable", "C:/Python/python.exe")
        python, node = _bypass_launcher(sys.executable), _bypass_launcher("node")
    assert python == ("C:/Python/python.exe", {"__PYVENV_LAUNCHER__": sys.executable})
    assert node == ("node", {})


def test_an_engine_that_is_loading_does_not_count_as_idle(monkeypatch):
    monkeypatch.setattr("playbench.tables.engines.pool._MAX_IDLE_SECONDS", 30)
    program = EngineProgram(ChildSpec([sys.executable, "-c", EVALUATOR]), "time.sleep(0.2) or {}")
    with closing(EngineProcess(program)) as process:
        threading.Timer(0.1, process.kill_if_idle).start()
        assert process.call("{'answer': 42}", 30)[0] == {"answer": 42}
