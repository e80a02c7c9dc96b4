"""What differs on Windows and macOS, as far as any machine can show it."""

import mimetypes
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
import sqlalchemy as sql
from hosting import on_sqlite, prepare_database
from support import need, wait_until

from playbench import InputError
from playbench.lab.materials import _image
from playbench.server.database import Database
from playbench.tables.engines import npm as npm_engine
from playbench.tables.engines import python as python_engine
from playbench.tables.engines.npm import _npm
from playbench.tables.engines.python_archive import path_mapper


@on_sqlite
def test_types_do_not_come_from_the_registry(site, monkeypatch, tmp_path):
    mimetypes.init()
    for ending in (".js", ".css", ".svg", ".png"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    http = site.anonymous().http
    types = [
        http.get(f"{site.url}/static/{name}").headers["content-type"] for name in ("api.js", "site.css", "icon.svg")
    ]
    assert types == ["text/javascript; charset=utf-8", "text/css; charset=utf-8", "image/svg+xml"]
    (tmp_path / "page.PNG").touch()
    assert _image(tmp_path / "page.PNG")[1] == "image/png"


@pytest.mark.parametrize("kind", ["python", "npm"])
def test_a_worker_ends_with_its_server_though_its_parent_lives_on(kind):
    """This process stands for the launcher of a venv on Windows. It also keeps the worker's input open."""
    need(kind == "python" or shutil.which("node"), "Node")
    command = python_engine.WORKER_COMMAND if kind == "python" else npm_engine._program(Path.cwd, {}).child.command
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], **pipes) as server,
        subprocess.Popen(command, env=os.environ | {"PLAYBENCH_PARENT_PID": str(server.pid)}, **pipes) as worker,
    ):
        worker.stdin.write(b'14 0\n{"do":"probe"}')
        worker.stdin.flush()
        assert worker.stdout.readline()
        server.kill(), server.wait()
        wait_until(lambda: worker.poll() is not None)


def test_an_edition_may_have_files_on_several_drives():
    folders = [PureWindowsPath(name) for name in ("C:/Users/ann", "D:/games/duel", "d:/Games/shared", "//nas/art/png")]
    assert [path_mapper(folders)(folder / "a.py") for folder in folders] == [
        *["files/drive-1/a.py", "files/drive-2/duel/a.py", "files/drive-2/shared/a.py", "files/drive-0/a.py"]
    ]
    folders = [PurePosixPath("/home/ann"), PurePosixPath("/home/ann/duel")]
    assert [path_mapper(folders)(folder) for folder in folders] == ["files", "files/duel"]


def test_a_version_reaches_npm_without_passing_through_its_batch_file(write, monkeypatch):
    need(node := shutil.which("node"), "Node")
    batch = Path(write("@echo off", "nodejs/npm.CMD")).resolve()
    monkeypatch.setattr(shutil, "which", {"npm": str(batch), "node": node}.get)
    write("require('fs').writeFileSync('asked', process.argv.at(-1))", "nodejs/node_modules/npm/bin/npm-cli.js")
    _npm(["pack"], "engine@^1.2 <2 >1", Path("first"))
    assert Path("first/asked").read_text() == "engine@^1.2 <2 >1"
    monkeypatch.setattr(shutil, "which", {"npm": "npm.cmd", "node": "node.exe"}.get)
    with pytest.raises(InputError, match="Put Node's own folder first"):
        _npm(["pack"], "engine@^1.2", Path("second"))


def test_sqlite_is_told_to_flush_the_drives_cache(tmp_path):
    with closing(Database(prepare_database(tmp_path / "tables.db"))) as database, database.writing() as connection:
        assert connection.execute(sql.text("PRAGMA fullfsync")).scalar() == 1
