"""Finding a compiler, and building with `ziglang` for the systems that depend on it."""

import shlex
import shutil
import sys

import pytest
from support import figures, need, need_c_compiler

import playbench
from playbench.cache import cache_folder
from playbench.compiler import toolchain
from playbench.compiler.translate import emit
from playbench.loader.job import make_job
from playbench.workers.native import program_for

SYSTEMS = {"win32": ("windows-gnu", b"MZ"), "darwin": ("macos", b"\xcf\xfa\xed\xfe")}
"""Each with zig's name for it, and how a library of it begins."""


@pytest.fixture
def zig():
    need(command := toolchain.zig_compiler(), "ziglang")
    return command


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_game_builds_for_another_system(system, processor, zig, monkeypatch):
    job, (name, magic) = make_job("tic-tac-toe"), SYSTEMS[system]
    source = emit(program_for(job.factory(), job.lineups()[0]).program)
    monkeypatch.setenv("CC", shlex.join([*zig, "-target", f"{processor}-{name}"]))
    library = toolchain.Build(source, system).wait().read_bytes()
    assert (library.startswith(magic), b"pb_run" in library) == (True, True)


def test_a_build_by_ziglang_plays_as_python_does(zig, monkeypatch, optimised):
    monkeypatch.setenv("CC", shlex.join(zig))
    native, plain = (playbench.run("pig", 300, compile=how, workers=1, quiet=True) for how in ("always", "never"))
    assert (native.compiled, native.notices, figures(native)) == (True, [], figures(plain))


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_windows_and_macos_take_ziglang_even_beside_a_system_compiler(platform, zig, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(toolchain, "zig_compiler", lambda: zig)
    monkeypatch.setattr(sys, "platform", platform)
    assert toolchain.find_compiler() == zig


def test_without_any_compiler_the_error_names_the_command_that_gives_one(monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    with pytest.raises(toolchain.CannotCompileError, match=r"-m pip install ziglang$"):
        toolchain.find_compiler()


def test_on_windows_paths_keep_their_backslashes_and_advice_has_double_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "executable", r"C:\My games\python.exe")
    monkeypatch.setattr(shutil, "which", lambda name, **_: name if name.endswith(".exe") else None)
    monkeypatch.setenv("CC", r'"C:\My tools\gcc.exe" -BC:\lib')
    assert toolchain.find_compiler() == [r"C:\My tools\gcc.exe", r"-BC:\lib"]
    monkeypatch.delenv("CC")
    with pytest.raises(toolchain.CannotCompileError) as refusal:
        toolchain.find_compiler()
    assert str(refusal.value).endswith(r': "C:\My games\python.exe" -m pip install ziglang')


def test_a_build_that_cannot_be_loaded_leaves_the_games_to_python(monkeypatch):
    need_c_compiler()
    monkeypatch.setenv("PLAYBENCH_CFLAGS", "-O0 -Dcalloc=missing_function")
    result = playbench.run("pig", 5, compile="always", workers=1, quiet=True)
    assert (result.games, result.compiled) == (5, False)
    assert "missing_function" in result.notices[0]


def test_a_build_survives_another_process_pruning_the_cache(tmp_path, monkeypatch):
    need_c_compiler()
    monkeypatch.setenv("PLAYBENCH_CACHE", str(tmp_path))
    job = make_job("pig")
    source = emit(program_for(job.factory(), job.lineups()[0]).program)
    toolchain.Build(source).wait()
    run = toolchain.Build._run

    def prune_and_run(*arguments):
        for runtime in cache_folder("native").glob("runtime-*"):
            runtime.unlink()
        run(*arguments)

    monkeypatch.setattr(toolchain.Build, "_run", prune_and_run)
    assert b"pb_run" in toolchain.Build(f"{source}/* another program */").wait().read_bytes()
    assert all(file.stat().st_size for file in cache_folder("native").iterdir())
